//! Signal names, and the signals that this process catches.

use std::cell::Cell;

use sys::kernel::{self, Disposition};
use sys::{Fd, Signal};

pub const HUP: Signal = 1;
pub const INT: Signal = 2;
pub const QUIT: Signal = 3;
pub const KILL: Signal = 9;
pub const PIPE: Signal = 13;
pub const TERM: Signal = 15;
pub const TSTP: Signal = 20;

/// By number. `trap` calls number 0 `EXIT`.
pub const NAMES: [&str; 32] = [
    "EXIT", "HUP", "INT", "QUIT", "ILL", "TRAP", "ABRT", "BUS", "FPE", "KILL", "USR1", "SEGV", "USR2", "PIPE", "ALRM",
    "TERM", "STKFLT", "CHLD", "CONT", "STOP", "TSTP", "TTIN", "TTOU", "URG", "XCPU", "XFSZ", "VTALRM", "PROF", "WINCH",
    "IO", "PWR", "SYS",
];

pub fn parse(text: &str) -> Option<Signal> {
    let name = text.to_ascii_uppercase();
    let name = name.strip_prefix("SIG").unwrap_or(&name);
    let number = text.parse().ok().or_else(|| NAMES.iter().position(|known| *known == name));
    number.filter(|number| *number < NAMES.len()).map(|number| number as Signal)
}

#[derive(Clone, Copy, PartialEq)]
pub enum Response {
    Default,
    Ignore,
    /// Wait for the shell to [`take`] it between commands.
    Trap,
    /// End the shell at once, but through [`fatal`], so that it can clean up.
    CleanUp,
}

thread_local! {
    static DESCRIPTOR: Cell<Option<Fd>> = const { Cell::new(None) };
    // Sets of signals, one bit each.
    static PENDING: Cell<u64> = const { Cell::new(0) };
    static TRAPPED: Cell<u64> = const { Cell::new(0) };
    static FATAL: Cell<u64> = const { Cell::new(0) };
}

pub fn respond(signal: Signal, response: Response) {
    let disposition = match response {
        // A closed pipe must end only the stage that wrote to it, which `epipe` takes care of.
        Response::Default if signal == PIPE => Disposition::Ignore,
        Response::Default => Disposition::Default,
        Response::Ignore => Disposition::Ignore,
        Response::Trap | Response::CleanUp => Disposition::Catch,
    };
    if kernel::set_disposition(signal, disposition).is_err() {
        return;
    }
    if disposition == Disposition::Catch && DESCRIPTOR.get().is_none() {
        DESCRIPTOR.set(kernel::open_signals().ok());
    }
    for (set, member) in [(&TRAPPED, Response::Trap), (&FATAL, Response::CleanUp)] {
        set.set(set.get() & !(1 << signal) | u64::from(response == member) << signal);
    }
}

pub fn descriptor() -> Option<Fd> {
    DESCRIPTOR.get()
}

pub fn collect() {
    if DESCRIPTOR.get().is_some() {
        PENDING.set(kernel::take_signals().into_iter().fold(PENDING.get(), |set, signal| set | 1 << (signal % 64)));
    }
}

pub fn any_trapped() -> bool {
    TRAPPED.get() != 0
}

fn lowest(set: u64) -> Option<Signal> {
    (set != 0).then(|| set.trailing_zeros() as Signal)
}

/// A trapped signal that has arrived.
pub fn pending() -> Option<Signal> {
    lowest(PENDING.get() & TRAPPED.get())
}

/// Forgets `signal`, and says whether it had arrived.
pub fn take(signal: Signal) -> bool {
    PENDING.replace(PENDING.get() & !(1 << signal)) & 1 << signal != 0
}

pub fn is_interrupted() -> bool {
    PENDING.get() & TRAPPED.get() & 1 << INT != 0
}

pub fn fatal() -> Option<Signal> {
    lowest(PENDING.get() & FATAL.get())
}

/// Ends this process by `signal`. Returns the status to exit with if that signal ends nothing.
pub fn die(signal: Signal) -> u8 {
    let _ = kernel::set_disposition(signal, Disposition::Default);
    let _ = kernel::kill(kernel::whoami().pid as i32, signal);
    128 + signal
}
