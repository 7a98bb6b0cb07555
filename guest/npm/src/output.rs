//! What the user reads. A closed or full output is no reason to stop, so failures are dropped.

use sys::pipes::{self, DescriptorKind};
use sys::{Fd, STDERR, STDOUT, blocking};

use crate::config::Config;
use crate::error::Error;

pub fn print(text: &str) {
    let _ = blocking::write_all(STDOUT, text.as_bytes());
}

pub fn print_error(text: &str) {
    let _ = blocking::write_all(STDERR, text.as_bytes());
}

pub fn is_terminal(fd: Fd) -> bool {
    pipes::kind(fd) == Ok(DescriptorKind::Terminal)
}

/// "1 package", "2 packages".
pub fn packages(count: usize) -> String {
    format!("{count} package{}", if count == 1 { "" } else { "s" })
}

/// How much is said, from `loglevel`.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Log {
    Silent,
    Errors,
    Warnings,
    Notices,
}

impl Log {
    pub fn of(config: &Config) -> Self {
        match config.get("loglevel") {
            Some("silent") => Self::Silent,
            Some("error") => Self::Errors,
            Some("warn") => Self::Warnings,
            _ => Self::Notices,
        }
    }

    /// Prints what only `--silent` hides.
    pub fn say(self, text: &str) {
        if self > Self::Silent {
            print(text);
        }
    }

    pub fn notice(self, text: &str) {
        self.labelled(Self::Notices, "notice", text);
    }

    pub fn warn(self, text: &str) {
        self.labelled(Self::Warnings, "warn", text);
    }

    pub fn error(self, error: &Error) {
        if !error.code.is_empty() {
            self.labelled(Self::Errors, "error", &format!("code {}", error.code));
        }
        self.labelled(Self::Errors, "error", &error.message);
    }

    fn labelled(self, level: Self, label: &str, text: &str) {
        if self >= level {
            // Much of this text comes from packages, which must not steer the terminal.
            let plain = text.replace(|letter: char| letter.is_control() && !matches!(letter, '\n' | '\t'), "");
            let lines = plain.lines().map(|line| format!("npm {label} {line}").trim_end().to_owned() + "\n");
            print_error(&lines.collect::<String>());
        }
    }
}
