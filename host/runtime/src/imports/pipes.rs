//! `wit/pipes.wit`.

use nodecell_kernel::{Fd, Pid};
use wasmtime::Result;

use super::convert::each;
use super::wit::pipes::{DescriptorKind, Host, TerminalMode, WindowSize};
use super::wit::types::Event;
use super::{Reply, State};

impl Host for State {
    fn kind(&mut self, fd: Fd) -> Reply<DescriptorKind> {
        self.serve(|process| Ok(process.get(fd)?.kind().into()))
    }

    fn read(&mut self, fd: Fd, limit: u32) -> Reply<Vec<u8>> {
        self.serve(|process| process.read(fd, limit))
    }

    fn write(&mut self, fd: Fd, bytes: Vec<u8>) -> Reply<u32> {
        self.write_slice(fd, &bytes)
    }

    fn close(&mut self, fd: Fd) -> Reply<()> {
        self.serve(|process| process.close(fd))
    }

    fn duplicate(&mut self, fd: Fd) -> Reply<Fd> {
        self.serve(|process| process.duplicate(fd))
    }

    fn pipe(&mut self) -> Reply<(Fd, Fd)> {
        self.serve(|process| process.pipe())
    }

    fn socket_pair(&mut self) -> Reply<(Fd, Fd)> {
        self.serve(|process| process.socket_pair())
    }

    fn shutdown(&mut self, fd: Fd) -> Reply<()> {
        self.serve(|process| process.get(fd)?.shutdown())
    }

    fn arm(&mut self, interest: Event) -> Reply<()> {
        self.serve(|process| process.arm(interest.into()))
    }

    fn poll(&mut self, interests: Vec<Event>, deadline: Option<u64>) -> Result<Vec<Event>> {
        self.task.poll(&each(interests), deadline).map(each)
    }

    fn open_terminal(&mut self, size: WindowSize) -> Reply<(Fd, Fd)> {
        self.serve(|process| process.open_terminal(size.into()))
    }

    fn get_window_size(&mut self, fd: Fd) -> Reply<WindowSize> {
        self.serve(|process| process.with_terminal(fd, |terminal| terminal.window_size().map(Into::into)))
    }

    fn set_window_size(&mut self, fd: Fd, size: WindowSize) -> Reply<()> {
        self.serve(|process| process.with_terminal(fd, |terminal| terminal.set_window_size(size.into())))
    }

    fn get_terminal_mode(&mut self, fd: Fd) -> Reply<TerminalMode> {
        self.serve(|process| process.with_terminal(fd, |terminal| terminal.mode().map(Into::into)))
    }

    fn set_terminal_mode(&mut self, fd: Fd, mode: TerminalMode) -> Reply<()> {
        self.serve(|process| process.with_terminal(fd, |terminal| terminal.set_mode(mode.into())))
    }

    fn set_foreground(&mut self, fd: Fd, group: Pid) -> Reply<()> {
        self.serve(|process| {
            process.with_terminal(fd, |terminal| {
                terminal.set_foreground(group);
                Ok(())
            })
        })
    }
}
