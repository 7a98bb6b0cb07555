//! `SharedArrayBuffer`s that other threads see: `wit/shared-memory.wit`.
//!
//! Each is allocated as whole pages, so that it can become a window if it is ever sent.

use std::alloc::{self, Layout};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::c_void;
use std::{ptr, slice};

use rquickjs::function::Func;
use rquickjs::{Object, Result, qjs};
use sys::shared_memory::{self, Cell, Operation};
use sys::{Errno, Event, Fd, Readiness, pipes};

use crate::convert::{Bytes, OrErrno, deadline};

const PAGE: usize = 1 << 16;

const OPERATIONS: [Operation; 7] = {
    use Operation::*;
    [Add, Sub, And, Or, Xor, Exchange, CompareExchange]
};

struct Block {
    layout: Layout,
    holders: u32,
    segment: Option<Fd>,
}

thread_local! {
    static BLOCKS: RefCell<BTreeMap<*mut u8, Block>> = const { RefCell::new(BTreeMap::new()) };
}

impl Block {
    fn window(&self, start: *mut u8) -> &[u8] {
        // SAFETY: `start` is this block's key, and any bytes in wasm's memory are initialized.
        unsafe { slice::from_raw_parts(start, self.layout.size()) }
    }
}

extern "C" fn allocate(_: *mut c_void, size: qjs::size_t) -> *mut c_void {
    let Ok(layout) = Layout::from_size_align((size as usize).max(1), PAGE) else { return ptr::null_mut() };
    let layout = layout.pad_to_align();
    // SAFETY: the size is not zero. The engine clears what it uses.
    let start = unsafe { alloc::alloc(layout) };
    if !start.is_null() {
        BLOCKS.with_borrow_mut(|blocks| blocks.insert(start, Block { layout, holders: 1, segment: None }));
    }
    start.cast()
}

extern "C" fn hold(_: *mut c_void, start: *mut c_void) {
    BLOCKS.with_borrow_mut(|blocks| blocks.get_mut(&start.cast()).map(|block| block.holders += 1));
}

extern "C" fn release(_: *mut c_void, start: *mut c_void) {
    let start = start.cast();
    let last = BLOCKS.with_borrow_mut(|blocks| {
        let block = blocks.get_mut(&start)?;
        block.holders -= 1;
        if block.holders == 0 { blocks.remove(&start) } else { None }
    });
    let Some(block) = last else { return };
    // Pages that are still shared must never be allocated again.
    if block
        .segment
        .is_none_or(|segment| pipes::close(segment).is_ok() && shared_memory::attach(None, block.window(start)).is_ok())
    {
        // SAFETY: it was allocated with this layout, and its last holder has let go.
        unsafe { alloc::dealloc(start, block.layout) };
    }
}

/// Sets the buffer's segment with `open`, unless it has one.
fn segment_of(buffer: &Bytes, open: impl FnOnce(&[u8]) -> std::result::Result<Fd, Errno>) -> OrErrno<Fd> {
    let start = buffer.as_slice().as_ptr().cast_mut();
    OrErrno(BLOCKS.with_borrow_mut(|blocks| {
        let block = blocks.get_mut(&start).ok_or(Errno::Einval)?;
        let segment = block.segment.map_or_else(|| open(block.window(start)), Ok)?;
        Ok(*block.segment.insert(segment))
    }))
}

/// The cell's bytes in `values`, which has room for two: the operand, and then what is expected.
fn update(segment: Fd, offset: u32, width: u8, operation: usize, mut values: Bytes) -> i32 {
    let (values, width) = (values.as_mut_slice(), usize::from(width));
    let cell = Cell { segment, offset, width: width as u8 };
    let former =
        shared_memory::update(cell, OPERATIONS[operation], word(&values[..width]), word(&values[width..2 * width]));
    crate::convert::status(former.map(|former| values[..width].copy_from_slice(&former.to_le_bytes()[..width])))
}

fn word(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |word, &byte| (word << 8) | u64::from(byte))
}

fn wait(segment: Fd, offset: u32, expected: Bytes) -> OrErrno<Fd> {
    let expected = expected.as_slice();
    OrErrno(shared_memory::wait(Cell { segment, offset, width: expected.len() as u8 }, word(expected)))
}

fn sleep_on(waiter: Fd, milliseconds: f64) -> bool {
    let now = sys::bindings::wasi::clocks::monotonic_clock::now();
    let until = deadline(milliseconds).map(|delay| now.saturating_add(delay));
    !pipes::poll(&[Event { fd: waiter, readiness: Readiness::READABLE }], until).is_empty()
}

pub fn register(binding: &Object<'_>) -> Result<()> {
    let functions = qjs::JSSharedArrayBufferFunctions {
        sab_alloc: Some(allocate),
        sab_free: Some(release),
        sab_dup: Some(hold),
        sab_opaque: ptr::null_mut(),
    };
    // SAFETY: the context is live, and the engine copies `functions`.
    unsafe { qjs::JS_SetSharedArrayBufferFunctions(qjs::JS_GetRuntime(binding.ctx().as_raw().as_ptr()), &functions) };
    binding.set("share", Func::from(|buffer: Bytes| segment_of(&buffer, shared_memory::share)))?;
    let attach = |buffer: Bytes, segment: Fd| {
        segment_of(&buffer, |window| shared_memory::attach(Some(segment), window).map(|()| segment))
    };
    binding.set("attach", Func::from(attach))?;
    binding.set("update", Func::from(update))?;
    binding.set("wait", Func::from(wait))?;
    binding.set("sleepOn", Func::from(sleep_on))?;
    binding.set(
        "notify",
        Func::from(|segment: Fd, offset: u32, count: u32| OrErrno(shared_memory::notify(segment, offset, count))),
    )
}
