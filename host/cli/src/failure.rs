//! How nodecell's own failures are shown: who speaks, what is at fault and why, then a way forward.

use std::fmt::Display;
use std::io::Write;

/// The status of a failure that is nodecell's and not the command's.
const OWN_FAILURE: u8 = 125;

pub fn with_hint(message: impl Display, hint: impl Display) -> anyhow::Error {
    anyhow::anyhow!("{message}\nhint: {hint}")
}

/// Prints a line on stderr, which the guest shares. A closed stderr is no reason to stop.
pub fn say(message: impl Display) {
    let _ = std::io::stderr().write_all(format!("nodecell: {message}\n").as_bytes());
}

/// Prints `error` and returns the status to exit with.
pub fn report(error: &anyhow::Error) -> u8 {
    say(format_args!("{error:#}"));
    error.downcast_ref().map_or(OWN_FAILURE, nodecell::Error::exit_code)
}
