//! Failures, with the codes and exit statuses that npm gives them.

use sys::Errno;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, PartialEq, serde::Deserialize, serde::Serialize)]
pub struct Error {
    /// Such as `E404`. Empty where npm prints none.
    pub code: String,
    /// The cause, then a way forward. Empty if a child process has already said it.
    pub message: String,
    pub status: u8,
}

impl Error {
    pub fn new(code: &str, message: impl Into<String>) -> Self {
        Self { code: code.into(), message: message.into(), status: 1 }
    }

    pub fn usage(message: impl Into<String>) -> Self {
        Self::new("EUSAGE", message)
    }

    pub fn silent(status: u8) -> Self {
        Self { code: String::new(), message: String::new(), status }
    }

    pub fn system(errno: Errno, action: &str, path: &str) -> Self {
        let code = errno.name().to_uppercase();
        let mut message = format!("{code}: {}, {action} '{path}'", errno.strerror().to_lowercase());
        if errno == Errno::Enospc {
            message += "\nThe disk, or the sandbox's share of it, is full. `--disk SIZE` raises that share.";
        }
        // npm exits with libuv's negative number, which wraps.
        Self { code, message, status: errno.to_uv() as u8 }
    }

    pub fn with_line(mut self, line: impl AsRef<str>) -> Self {
        self.message = format!("{}\n{}", self.message, line.as_ref());
        self
    }
}

pub trait During<T> {
    /// Says which action on which path a system call failed in.
    fn during(self, action: &str, path: &str) -> Result<T>;
}

impl<T> During<T> for Result<T, Errno> {
    fn during(self, action: &str, path: &str) -> Result<T> {
        self.map_err(|errno| Error::system(errno, action, path))
    }
}
