//! The memories of nested modules. Each is an anonymous file, mapped for the module and again over
//! a window of the guest's own memory, so that both see the same pages.
//!
//! ```text
//! module:  | size: read, write | rest of the reservation: no access | guard |
//! file:    | LIMIT bytes, sparse                                    |
//! guest:   ... | window: read, write      | ...
//! ```
//!
//! Guests use wasmtime's on-demand allocator, which unmaps a memory with its instance. The pooling
//! one would hand a window to the next sandbox.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::fs::File;
use std::sync::Arc;
use std::{io, ptr};

use parking_lot::Mutex;
use rustix::mm::{self, MapFlags, MprotectFlags, ProtFlags};
use wasmtime::{LinearMemory, MemoryCreator, MemoryType};

/// The size of every file, so that no window reaches past the end of one.
pub(super) const LIMIT: usize = 1 << 32;

/// A multiple of every page size.
const ALIGNMENT: usize = 1 << 16;

/// The file and size of each segment, by its address.
static SEGMENTS: Mutex<BTreeMap<usize, (Arc<File>, usize)>> = Mutex::new(BTreeMap::new());

pub(super) fn find(address: usize) -> Option<(Arc<File>, usize)> {
    SEGMENTS.lock().get(&address).cloned()
}

#[cfg(target_os = "linux")]
fn anonymous_file() -> io::Result<File> {
    Ok(rustix::fs::memfd_create("nodecell-wasm", rustix::fs::MemfdFlags::CLOEXEC)?.into())
}

#[cfg(not(target_os = "linux"))]
use tempfile::tempfile as anonymous_file;

pub(super) struct Segment {
    address: usize,
    size: usize,
    capacity: usize,
    /// With the guard.
    span: usize,
}

impl Segment {
    pub fn new(capacity: usize, guard: usize) -> io::Result<Self> {
        let file = anonymous_file()?;
        file.set_len(LIMIT as u64)?;
        let span = capacity + guard;
        // SAFETY: the OS chooses a free address.
        let start = unsafe { mm::mmap_anonymous(ptr::null_mut(), span, ProtFlags::empty(), MapFlags::PRIVATE) }?;
        let segment = Self { address: start.expose_provenance(), size: 0, capacity: capacity.min(LIMIT), span };
        // SAFETY: this replaces a part of the reservation that was just made.
        unsafe { mm::mmap(start, segment.capacity, ProtFlags::empty(), MapFlags::SHARED | MapFlags::FIXED, &file, 0) }?;
        SEGMENTS.lock().insert(segment.address, (Arc::new(file), 0));
        Ok(segment)
    }
}

// SAFETY: the address never changes, `size` bytes from it are accessible, and the rest of the
// reservation and the guard are not.
unsafe impl LinearMemory for Segment {
    fn byte_size(&self) -> usize {
        self.size
    }

    fn byte_capacity(&self) -> usize {
        self.capacity
    }

    fn grow_to(&mut self, size: usize) -> wasmtime::Result<()> {
        wasmtime::ensure!(size <= self.capacity, "a memory cannot be that large");
        // SAFETY: the range was checked to be within this segment's mapping.
        unsafe { mm::mprotect(self.as_ptr().cast(), size, MprotectFlags::READ | MprotectFlags::WRITE) }?;
        self.size = size;
        SEGMENTS.lock().entry(self.address).and_modify(|(_, known)| *known = size);
        Ok(())
    }

    fn as_ptr(&self) -> *mut u8 {
        ptr::with_exposed_provenance_mut(self.address)
    }
}

impl Drop for Segment {
    fn drop(&mut self) {
        SEGMENTS.lock().remove(&self.address);
        // SAFETY: the mapping is this segment's, and wasmtime is done with it.
        let _ = unsafe { mm::munmap(self.as_ptr().cast(), self.span) };
    }
}

pub(super) struct Creator;

// SAFETY: a new segment is zero, and has the reservation and the guard that wasmtime asks for.
unsafe impl MemoryCreator for Creator {
    fn new_memory(
        &self,
        _: MemoryType,
        minimum: usize,
        _: Option<usize>,
        reserved: Option<usize>,
        guard: usize,
    ) -> Result<Box<dyn LinearMemory>, String> {
        let capacity = reserved.filter(|&bytes| bytes > 0).unwrap_or(LIMIT);
        let mut segment = Segment::new(capacity, guard).map_err(|error| error.to_string())?;
        segment.grow_to(minimum).map_err(|error| error.to_string())?;
        Ok(Box::new(segment))
    }
}

/// Whole pages, and no more of them than a segment's file has.
pub(super) struct Window(*mut c_void, usize);

impl Window {
    pub fn new(bytes: *const [u8]) -> Option<Self> {
        let is_aligned =
            bytes.addr().is_multiple_of(rustix::param::page_size()) && bytes.len().is_multiple_of(ALIGNMENT);
        (is_aligned && (1..=LIMIT).contains(&bytes.len())).then(|| Self(bytes.cast_mut().cast(), bytes.len()))
    }

    pub fn size(&self) -> usize {
        self.1
    }

    /// Replaces the window's pages with those of `file`, or with private zeroes.
    ///
    /// # Safety
    /// The window is within a guest's linear memory, and no reference to it is live.
    pub unsafe fn show(&self, file: Option<&File>) -> io::Result<()> {
        let access = ProtFlags::READ | ProtFlags::WRITE;
        // SAFETY: `new` checked that these are whole pages. They stay readable and writable, and a
        // guest's memory may hold any bytes.
        unsafe {
            match file {
                Some(file) => mm::mmap(self.0, self.1, access, MapFlags::SHARED | MapFlags::FIXED, file, 0)?,
                None => mm::mmap_anonymous(self.0, self.1, access, MapFlags::PRIVATE | MapFlags::FIXED)?,
            }
        };
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_window_is_whole_pages() {
        let window = |address, length| Window::new(ptr::slice_from_raw_parts(ptr::without_provenance(address), length));
        assert!(window(ALIGNMENT, ALIGNMENT).is_some());
        for (address, length) in [(ALIGNMENT + 8, ALIGNMENT), (ALIGNMENT, 100), (ALIGNMENT, 0), (0, LIMIT + ALIGNMENT)]
        {
            assert!(window(address, length).is_none(), "{address} {length}");
        }
    }
}
