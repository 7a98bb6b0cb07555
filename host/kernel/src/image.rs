//! The files that every sandbox starts with.

use crate::vfs::{Image, USER_ID};

pub const HOME: &str = "/home/user";
pub const PATH: &str = "/usr/local/bin:/usr/bin:/bin";

/// The variables that a command has unless it is given others.
pub const ENVIRONMENT: [(&str, &str); 5] =
    [("PATH", PATH), ("HOME", HOME), ("USER", "user"), ("SHELL", "/bin/sh"), ("LANG", "C.UTF-8")];

/// A built-in program is a file that holds this, its name and a newline, so copies of it run too.
const PROGRAM_MARK: &str = "\0nodecell program ";

/// Where Node's own installer puts these. Programs find npm relative to `process.execPath`.
const LOCAL_PROGRAMS: [&str; 3] = ["node", "npm", "npx"];

/// The program that a file starting with `head` stands for.
pub(crate) fn program_in(head: &[u8]) -> Option<&str> {
    str::from_utf8(head).ok()?.strip_prefix(PROGRAM_MARK)?.strip_suffix('\n')
}

/// The contents of the executable file that stands for the program `name`.
pub fn program_file(name: &str) -> String {
    format!("{PROGRAM_MARK}{name}\n")
}

/// A tree with `programs` on the `PATH`, on a machine that runs `parallelism` processes at a time.
pub fn build<'a>(programs: impl IntoIterator<Item = &'a str>, parallelism: u32) -> Image {
    let mut image = Image::builder();
    for directory in [HOME, "/usr/local/bin", "/usr/local/lib", "/var/tmp"] {
        image.directory(directory, 0o755);
    }
    for name in programs {
        let mut path = format!("/usr/bin/{name}");
        if LOCAL_PROGRAMS.contains(&name) {
            let local = format!("/usr/local/bin/{name}");
            image.symlink(&path, &local);
            path = local;
        }
        image.file(&path, 0o755, program_file(name).as_bytes());
    }
    let passwd = format!("root:x:0:0:root:/root:/bin/sh\nuser:x:{USER_ID}:{USER_ID}:user:{HOME}:/bin/sh\n");
    let processor = |index| format!("processor\t: {index}\nmodel name\t: WebAssembly\n\n");
    for (path, text) in [
        ("/etc/passwd", passwd.as_str()),
        ("/etc/group", format!("root:x:0:\nuser:x:{USER_ID}:\n").as_str()),
        ("/etc/hostname", "nodecell\n"),
        ("/etc/hosts", "127.0.0.1\tlocalhost nodecell\n::1\tlocalhost ip6-localhost\n"),
        ("/etc/os-release", "NAME=\"nodecell\"\nPRETTY_NAME=\"nodecell\"\nID=nodecell\n"),
        ("/proc/cpuinfo", (0..parallelism).map(processor).collect::<String>().as_str()),
    ] {
        image.file(path, 0o644, text.as_bytes());
    }
    image.build()
}
