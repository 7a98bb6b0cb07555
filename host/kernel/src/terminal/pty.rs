//! Pseudo-terminals: a line discipline between a controlling end and the end that programs use.

use std::borrow::Cow;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::discipline::{Discipline, FOOTPRINT};
use super::{Terminal, TerminalMode, WindowSize};
use crate::budget::Charge;
use crate::description::{Description, Handle, Kind};
use crate::errno::Errno;
use crate::kernel::Kernel;
use crate::process::Pid;
use crate::signal::Signal;
use crate::wake::{Listener, Listeners, Readiness};

impl Kernel {
    /// A new pseudo-terminal: its controlling end, then the end that programs use.
    pub fn open_terminal(self: &Arc<Self>, size: WindowSize) -> Result<(Handle, Handle), Errno> {
        let state = State {
            discipline: Discipline::new(),
            size,
            foreground: None,
            hung_up: false,
            waiters: Listeners::default(),
        };
        let charge = self.budgets().memory.charge(FOOTPRINT)?;
        let pty = Arc::new(Pty { kernel: Arc::downgrade(self), state: Mutex::new(state), _charge: charge });
        Ok((Arc::new(ControllingEnd(pty.clone())), Arc::new(ProgramEnd(pty))))
    }
}

struct Pty {
    kernel: Weak<Kernel>,
    state: Mutex<State>,
    _charge: Charge,
}

struct State {
    discipline: Discipline,
    size: WindowSize,
    foreground: Option<Pid>,
    /// One of the ends is closed.
    hung_up: bool,
    /// Of both ends and directions, since most changes concern several.
    waiters: Listeners,
}

impl Pty {
    fn signal(&self, signal: Signal) {
        if let (Some(kernel), Some(group)) = (self.kernel.upgrade(), self.foreground()) {
            let _ = kernel.signal_group(group, Some(signal));
        }
    }

    /// Moves bytes if `ready`. Otherwise the answer is `EAGAIN`, or `hung_up` once that is so.
    fn transfer<T>(
        &self,
        ready: impl FnOnce(&State) -> bool,
        hung_up: Result<T, Errno>,
        act: impl FnOnce(&mut Discipline) -> T,
    ) -> Result<T, Errno> {
        let mut state = self.state.lock();
        if !ready(&state) {
            return if state.hung_up { hung_up } else { Err(Errno::EAGAIN) };
        }
        state.waiters.notify();
        Ok(act(&mut state.discipline))
    }

    fn poll(
        &self,
        wanted: Readiness,
        listener: &Arc<dyn Listener>,
        [readable, writable]: [fn(&Discipline) -> bool; 2],
    ) -> Readiness {
        let State { discipline, hung_up, waiters, .. } = &mut *self.state.lock();
        waiters.check(wanted & Readiness::READABLE, *hung_up || readable(discipline), listener)
            | waiters.check(wanted & Readiness::WRITABLE, *hung_up || writable(discipline), listener)
    }

    /// Returns whether the other end was still open.
    fn hang_up(&self) -> bool {
        let mut state = self.state.lock();
        state.waiters.notify();
        !std::mem::replace(&mut state.hung_up, true)
    }
}

impl Terminal for Pty {
    fn window_size(&self) -> Result<WindowSize, Errno> {
        Ok(self.state.lock().size)
    }

    fn set_window_size(&self, size: WindowSize) -> Result<(), Errno> {
        let previous = std::mem::replace(&mut self.state.lock().size, size);
        if previous != size {
            self.signal(Signal::WINCH);
        }
        Ok(())
    }

    fn mode(&self) -> Result<TerminalMode, Errno> {
        Ok(self.state.lock().discipline.mode())
    }

    fn set_mode(&self, mode: TerminalMode) -> Result<(), Errno> {
        let mut state = self.state.lock();
        state.discipline.set_mode(mode);
        state.waiters.notify();
        Ok(())
    }

    fn foreground(&self) -> Option<Pid> {
        self.state.lock().foreground
    }

    fn set_foreground(&self, group: Pid) {
        self.state.lock().foreground = Some(group);
    }
}

/// Its writes are the keyboard, and its reads the screen.
struct ControllingEnd(Arc<Pty>);

impl Description for ControllingEnd {
    fn kind(&self) -> Kind {
        Kind::Terminal
    }

    fn read(&self, limit: usize) -> Result<Vec<u8>, Errno> {
        self.0.transfer(|state| state.discipline.has_output(), Ok(Vec::new()), |screen| screen.take_output(limit))
    }

    fn write(&self, keys: Cow<'_, [u8]>) -> Result<usize, Errno> {
        let takes = |discipline: &Discipline, key| discipline.accepts_keys() || discipline.signal_for(key).is_some();
        let ready = |state: &State| !state.hung_up && keys.first().is_none_or(|&key| takes(&state.discipline, key));
        let (count, signal) = self.0.transfer(ready, Err(Errno::EIO), |discipline| {
            for (index, &key) in keys.iter().enumerate() {
                if !takes(discipline, key) {
                    return (index, None);
                }
                discipline.press(key);
                // The keys after a signal are not for the processes that it ends.
                if let Some(signal) = discipline.signal_for(key) {
                    return (index + 1, Some(signal));
                }
            }
            (keys.len(), None)
        })?;
        if let Some(signal) = signal {
            self.0.signal(signal);
        }
        Ok(count)
    }

    fn poll(&self, wanted: Readiness, listener: &Arc<dyn Listener>) -> Readiness {
        self.0.poll(wanted, listener, [Discipline::has_output, Discipline::accepts_keys])
    }

    fn terminal(&self) -> Option<&dyn Terminal> {
        Some(&*self.0)
    }
}

impl Drop for ControllingEnd {
    fn drop(&mut self) {
        if self.0.hang_up() {
            self.0.signal(Signal::HUP);
        }
    }
}

struct ProgramEnd(Arc<Pty>);

impl Description for ProgramEnd {
    fn kind(&self) -> Kind {
        Kind::Terminal
    }

    fn read(&self, limit: usize) -> Result<Vec<u8>, Errno> {
        self.0.transfer(|state| state.discipline.has_input(), Ok(Vec::new()), |keyboard| keyboard.take_input(limit))
    }

    fn write(&self, bytes: Cow<'_, [u8]>) -> Result<usize, Errno> {
        let ready = |state: &State| !state.hung_up && state.discipline.accepts_output();
        self.0.transfer(ready, Err(Errno::EIO), |screen| screen.print(&bytes))
    }

    fn poll(&self, wanted: Readiness, listener: &Arc<dyn Listener>) -> Readiness {
        self.0.poll(wanted, listener, [Discipline::has_input, Discipline::accepts_output])
    }

    fn terminal(&self) -> Option<&dyn Terminal> {
        Some(&*self.0)
    }
}

impl Drop for ProgramEnd {
    fn drop(&mut self) {
        self.0.hang_up();
    }
}
