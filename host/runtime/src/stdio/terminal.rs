//! The host's own terminal. Its line discipline is the real one, so it is left alone until a guest
//! asks for another mode.

use std::os::fd::BorrowedFd;

use nodecell_kernel::terminal::{Terminal, TerminalMode, WindowSize};
use nodecell_kernel::{Errno, Pid};
use parking_lot::Mutex;
use rustix::termios::{self, InputModes, LocalModes, OptionalActions, OutputModes, SpecialCodeIndex, Termios};

use crate::error::from_io;

struct Shared {
    /// Once a guest has changed the settings.
    change: Option<Change>,
    foreground: Option<Pid>,
}

struct Change {
    fd: BorrowedFd<'static>,
    original: Termios,
    current: Termios,
}

static SHARED: Mutex<Shared> = Mutex::new(Shared { change: None, foreground: None });

/// Puts the host's terminal back as it was, when dropped.
///
/// A command with [`Stdio::Inherit`](crate::Stdio::Inherit) can switch that terminal to raw mode,
/// and may be killed before it switches back. Hold one of these for as long as such a sandbox lives.
#[derive(Default)]
#[non_exhaustive]
pub struct HostTerminal;

impl HostTerminal {
    /// Restores the terminal for now, as before the host process is suspended.
    pub fn suspend(&self) {
        Self::apply(|change| &change.original);
    }

    /// Applies the guests' settings again.
    pub fn resume(&self) {
        Self::apply(|change| &change.current);
    }

    fn apply(settings: fn(&Change) -> &Termios) {
        if let Some(change) = &SHARED.lock().change {
            // A terminal that has gone away needs no restoring.
            let _ = termios::tcsetattr(change.fd, OptionalActions::Now, settings(change));
        }
    }
}

impl Drop for HostTerminal {
    fn drop(&mut self) {
        self.suspend();
        SHARED.lock().change = None;
    }
}

/// The terminal as guests see it, through one of the host's descriptors.
pub(super) struct Lent(pub BorrowedFd<'static>);

impl Terminal for Lent {
    fn window_size(&self) -> Result<WindowSize, Errno> {
        let size = termios::tcgetwinsize(self.0).map_err(from_io)?;
        Ok(WindowSize { columns: size.ws_col, rows: size.ws_row })
    }

    fn set_window_size(&self, _: WindowSize) -> Result<(), Errno> {
        Err(Errno::EPERM)
    }

    fn mode(&self) -> Result<TerminalMode, Errno> {
        let settings = termios::tcgetattr(self.0).map_err(from_io)?;
        let mut mode = TerminalMode::empty();
        mode.set(TerminalMode::CANONICAL, settings.local_modes.contains(LocalModes::ICANON));
        mode.set(TerminalMode::ECHO, settings.local_modes.contains(LocalModes::ECHO));
        mode.set(TerminalMode::SIGNALS, settings.local_modes.contains(LocalModes::ISIG));
        mode.set(TerminalMode::TRANSLATE_OUTPUT, settings.output_modes.contains(OutputModes::OPOST));
        Ok(mode)
    }

    fn set_mode(&self, mode: TerminalMode) -> Result<(), Errno> {
        let mut shared = SHARED.lock();
        let original = match &shared.change {
            Some(change) => change.original.clone(),
            None => termios::tcgetattr(self.0).map_err(from_io)?,
        };
        let mut current = original.clone();
        current.local_modes.set(LocalModes::ICANON, mode.contains(TerminalMode::CANONICAL));
        current.local_modes.set(LocalModes::ECHO, mode.contains(TerminalMode::ECHO));
        current.local_modes.set(LocalModes::ISIG, mode.contains(TerminalMode::SIGNALS));
        current.output_modes.set(OutputModes::OPOST, mode.contains(TerminalMode::TRANSLATE_OUTPUT));
        if !mode.contains(TerminalMode::CANONICAL) {
            current.local_modes -= LocalModes::IEXTEN;
            current.input_modes -= InputModes::ICRNL | InputModes::IXON;
            current.special_codes[SpecialCodeIndex::VMIN] = 1;
            current.special_codes[SpecialCodeIndex::VTIME] = 0;
        }
        termios::tcsetattr(self.0, OptionalActions::Now, &current).map_err(from_io)?;
        shared.change = Some(Change { fd: self.0, original, current });
        Ok(())
    }

    fn foreground(&self) -> Option<Pid> {
        SHARED.lock().foreground
    }

    fn set_foreground(&self, group: Pid) {
        SHARED.lock().foreground = Some(group);
    }
}
