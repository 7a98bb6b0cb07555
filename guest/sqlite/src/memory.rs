//! Gives SQLite the guest's allocator. Each block's size is stored in the eight bytes before it.

use std::alloc::{self, Layout};
use std::ffi::{c_int, c_void};

use crate::ffi;

const HEADER: usize = 8;

fn layout(size: c_int) -> Layout {
    Layout::from_size_align(size as usize + HEADER, HEADER).expect("SQLite asks for less than 2 GiB")
}

unsafe fn label(start: *mut u8, size: c_int) -> *mut c_void {
    if start.is_null() {
        return start.cast();
    }
    // SAFETY: `start` has `layout(size)`.
    unsafe {
        start.cast::<c_int>().write(size);
        start.add(HEADER).cast()
    }
}

unsafe extern "C" fn allocate(size: c_int) -> *mut c_void {
    // SAFETY: the layout is not empty.
    unsafe { label(alloc::alloc(layout(size)), size) }
}

unsafe extern "C" fn size_of_block(block: *mut c_void) -> c_int {
    // SAFETY: SQLite passes only blocks that `label` returned.
    unsafe { block.byte_sub(HEADER).cast::<c_int>().read() }
}

unsafe extern "C" fn free(block: *mut c_void) {
    // SAFETY: as for `size_of_block`.
    unsafe { alloc::dealloc(block.byte_sub(HEADER).cast(), layout(size_of_block(block))) }
}

unsafe extern "C" fn resize(block: *mut c_void, size: c_int) -> *mut c_void {
    // SAFETY: as for `size_of_block`.
    unsafe {
        label(alloc::realloc(block.byte_sub(HEADER).cast(), layout(size_of_block(block)), layout(size).size()), size)
    }
}

extern "C" fn round_up(size: c_int) -> c_int {
    (size + 7) & !7
}

extern "C" fn start(_: *mut c_void) -> c_int {
    ffi::SQLITE_OK
}

/// Must come before any other use of SQLite.
pub fn install() {
    let methods = ffi::sqlite3_mem_methods {
        xMalloc: Some(allocate),
        xFree: Some(free),
        xRealloc: Some(resize),
        xSize: Some(size_of_block),
        xRoundup: Some(round_up),
        xInit: Some(start),
        xShutdown: None,
        pAppData: std::ptr::null_mut(),
    };
    // SAFETY: SQLite copies the table.
    unsafe { ffi::sqlite3_config(ffi::SQLITE_CONFIG_MALLOC, &raw const methods) };
}
