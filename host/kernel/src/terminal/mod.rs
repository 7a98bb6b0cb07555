//! Terminals.

mod discipline;
mod pty;

use bitflags::bitflags;

use crate::errno::Errno;
use crate::process::Pid;

/// A terminal's size in character cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WindowSize {
    pub columns: u16,
    pub rows: u16,
}

bitflags! {
    /// See `pipes.terminal-mode` in the WIT.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct TerminalMode: u8 {
        const CANONICAL = 1;
        const ECHO = 1 << 1;
        const SIGNALS = 1 << 2;
        const TRANSLATE_OUTPUT = 1 << 3;
    }
}

/// The settings of a pseudo-terminal, or of a real one that the host lends.
pub trait Terminal {
    fn window_size(&self) -> Result<WindowSize, Errno>;
    fn set_window_size(&self, size: WindowSize) -> Result<(), Errno>;
    fn mode(&self) -> Result<TerminalMode, Errno>;
    fn set_mode(&self, mode: TerminalMode) -> Result<(), Errno>;
    /// The group that the terminal's signals go to.
    fn foreground(&self) -> Option<Pid>;
    fn set_foreground(&self, group: Pid);
}
