//! What `tty` asks of a terminal.

use rquickjs::convert::List;
use rquickjs::prelude::Func;
use rquickjs::{Object, Result};
use sys::Fd;
use sys::pipes::{self, TerminalMode};

use crate::convert::{OrErrno, status};

fn set_raw(fd: Fd, raw: bool) -> i32 {
    status(pipes::set_terminal_mode(fd, if raw { TerminalMode::TRANSLATE_OUTPUT } else { TerminalMode::all() }))
}

fn window_size(fd: Fd) -> OrErrno<List<(u16, u16)>> {
    OrErrno(pipes::get_window_size(fd).map(|size| List((size.columns, size.rows))))
}

pub fn register(binding: &Object<'_>) -> Result<()> {
    binding.set("setRaw", Func::from(set_raw))?;
    binding.set("windowSize", Func::from(window_size))
}
