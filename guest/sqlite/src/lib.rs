//! SQLite on the sandbox's file system, behind a safe interface.

mod callbacks;
mod connection;
mod copying;
mod lease;
mod lock;
mod memory;
mod statement;
mod value;
mod vfs;

use std::ffi::{CStr, CString, c_char};

use libsqlite3_sys as ffi;

pub use callbacks::Callback;
pub use connection::Connection;
pub use copying::{Backup, Session};
pub use statement::Statement;
pub use value::Value;

pub const VERSION: &CStr = ffi::SQLITE_VERSION;

pub enum Error {
    /// `code` is an extended result code.
    Sqlite { code: i32, message: String },
    /// The object is closed or in use.
    State(&'static str),
}

pub type Result<T> = std::result::Result<T, Error>;

/// What a result code means, in SQLite's words.
pub fn describe(code: i32) -> String {
    // SAFETY: every code has a static text.
    unsafe { text_at(ffi::sqlite3_errstr(code)) }.unwrap_or_default()
}

fn check(code: i32) -> Result<()> {
    if code == ffi::SQLITE_OK { Ok(()) } else { Err(Error::Sqlite { code, message: describe(code) }) }
}

/// SQLite reads no further than a NUL in any case.
fn c_text(text: &str) -> CString {
    CString::new(text.split('\0').next().unwrap_or_default()).unwrap_or_default()
}

/// # Safety
/// `text` is null or a C string.
unsafe fn text_at(text: *const c_char) -> Option<String> {
    // SAFETY: promised by the caller.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned())
}
