//! `wit/shared-memory.wit`.

use std::sync::Arc;

use nodecell_kernel::{Errno, Fd, Process};
use wasmtime::component::{Linker, WasmList};
use wasmtime::{Result, StoreContextMut, bail};

use super::wit::shared_memory::{Cell, Host, Operation};
use super::{Reply, State};
use crate::nested::Shared;

fn segment(process: &Process, fd: Fd) -> Result<Arc<Shared>, Errno> {
    process.get_as(fd, Errno::EINVAL)
}

impl Host for State {
    fn share(&mut self, _: Vec<u8>) -> Reply<Fd> {
        bail!("a copy of a window has no address, so `replace_window_calls` serves this call")
    }

    fn attach(&mut self, _: Option<Fd>, _: Vec<u8>) -> Reply<()> {
        bail!("a copy of a window has no address, so `replace_window_calls` serves this call")
    }

    fn update(&mut self, cell: Cell, operation: Operation, operand: u64, expected: u64) -> Reply<u64> {
        self.serve(|process| {
            segment(process, cell.segment)?.update(cell.offset, cell.width, operation, operand, expected)
        })
    }

    fn wait(&mut self, cell: Cell, expected: u64) -> Reply<Fd> {
        self.serve(|process| {
            process.install(segment(process, cell.segment)?.wait(cell.offset, cell.width, expected)?)
        })
    }

    fn notify(&mut self, fd: Fd, offset: u32, count: u32) -> Reply<u32> {
        self.serve(|process| Ok(segment(process, fd)?.notify(offset, count)))
    }
}

pub(super) fn replace_window_calls(linker: &mut Linker<State>) -> Result<()> {
    let mut calls = linker.allow_shadowing(true).instance("nodecell:process/shared-memory@0.1.0")?;
    calls.func_wrap("share", |store: StoreContextMut<State>, (window,): (WasmList<u8>,)| {
        let reply = store.data().serve(|process| {
            let shared = Arc::new(Shared::new(window.as_le_slice(&store), process.kernel().budgets())?);
            // SAFETY: wasmtime has checked that the list is within the guest's memory, which is not running.
            unsafe { Shared::attach(Some(&shared), window.as_le_slice(&store) as *const [u8]) }?;
            process.install(shared)
        });
        Ok((reply?,))
    })?;
    calls.func_wrap("attach", |store: StoreContextMut<State>, (fd, window): (Option<Fd>, WasmList<u8>)| {
        let reply = store.data().serve(|process| {
            let shared = fd.map(|fd| segment(process, fd)).transpose()?;
            // SAFETY: as above.
            unsafe { Shared::attach(shared.as_deref(), window.as_le_slice(&store) as *const [u8]) }
        });
        Ok((reply?,))
    })?;
    linker.allow_shadowing(false);
    Ok(())
}
