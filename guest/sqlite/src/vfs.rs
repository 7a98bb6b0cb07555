//! The operating system as SQLite sees it. Temporary data stays in memory, so every file has a name.

use std::ffi::{c_char, c_int, c_void};
use std::time::Duration;

use sys::vfs::{self, OpenFlags, Permissions, Target};
use sys::{Errno, Fd, clock, pipes};

use crate::lock::Lock;
use crate::value::bytes_at;
use crate::{ffi, lease, text_at};

const UNIX_EPOCH_IN_JULIAN_MILLISECONDS: i64 = 210_866_760_000_000;

#[repr(C)]
struct File {
    base: ffi::sqlite3_file,
    fd: Fd,
    path: String,
    lock: Lock,
}

/// SQLite holds a file as a pointer to the `File` that `open` wrote.
type Opened = *mut ffi::sqlite3_file;

unsafe fn file<'a>(opened: Opened) -> &'a mut File {
    // SAFETY: see `Opened`. SQLite makes one call at a time.
    unsafe { &mut *opened.cast() }
}

fn status(result: Result<(), Errno>, failure: c_int) -> c_int {
    match result {
        Ok(()) => ffi::SQLITE_OK,
        Err(Errno::Enospc) => ffi::SQLITE_FULL,
        Err(_) => failure,
    }
}

pub fn pause(duration: Duration) {
    pipes::poll(&[], Some(clock::monotonic() + duration.as_nanos() as u64));
}

pub fn uses_write_ahead_log(path: &str) -> bool {
    let Ok(fd) = vfs::open(path, OpenFlags::READ, 0) else { return false };
    let read_version = vfs::read_at(fd, 19, 1);
    let _ = pipes::close(fd);
    read_version.is_ok_and(|version| version == [2])
}

unsafe extern "C" fn close(opened: Opened) -> c_int {
    // SAFETY: see `Opened`. This is its last use.
    let mut file = unsafe { opened.cast::<File>().read() };
    file.lock.lower(ffi::SQLITE_LOCK_NONE);
    status(pipes::close(file.fd), ffi::SQLITE_IOERR_CLOSE)
}

unsafe extern "C" fn read(opened: Opened, into: *mut c_void, length: c_int, offset: i64) -> c_int {
    // SAFETY: see `Opened`. `into` has room for `length` bytes.
    let (file, into) = unsafe { (file(opened), std::slice::from_raw_parts_mut(into.cast::<u8>(), length as usize)) };
    let Ok(bytes) = vfs::read_at(file.fd, offset as u64, length as u32) else { return ffi::SQLITE_IOERR_READ };
    if file.lock.confirm_unchanged().is_err() {
        return ffi::SQLITE_BUSY;
    }
    let (filled, rest) = into.split_at_mut(bytes.len());
    filled.copy_from_slice(&bytes);
    rest.fill(0);
    if rest.is_empty() { ffi::SQLITE_OK } else { ffi::SQLITE_IOERR_SHORT_READ }
}

unsafe extern "C" fn write(opened: Opened, start: *const c_void, length: c_int, offset: i64) -> c_int {
    // SAFETY: see `Opened`. SQLite passes `length` bytes.
    let (file, bytes) = unsafe { (file(opened), bytes_at(start.cast(), length as usize)) };
    let written = lease::confirm(&file.path).and_then(|()| vfs::write_at(file.fd, offset as u64, bytes));
    status(
        written.and_then(|count| if count == length as u32 { Ok(()) } else { Err(Errno::Enospc) }),
        ffi::SQLITE_IOERR_WRITE,
    )
}

unsafe extern "C" fn truncate(opened: Opened, length: i64) -> c_int {
    // SAFETY: see `Opened`.
    let file = unsafe { file(opened) };
    status(lease::confirm(&file.path).and_then(|()| vfs::truncate(file.fd, length as u64)), ffi::SQLITE_IOERR_TRUNCATE)
}

unsafe extern "C" fn sync(opened: Opened, _: c_int) -> c_int {
    // SAFETY: see `Opened`.
    status(vfs::sync(unsafe { file(opened) }.fd), ffi::SQLITE_IOERR_FSYNC)
}

unsafe extern "C" fn measure(opened: Opened, size: *mut i64) -> c_int {
    // SAFETY: see `Opened`. `size` is ours to write.
    unsafe {
        status(
            vfs::stat(&Target::Descriptor(file(opened).fd)).map(|found| *size = found.size as i64),
            ffi::SQLITE_IOERR_FSTAT,
        )
    }
}

unsafe extern "C" fn lock(opened: Opened, level: c_int) -> c_int {
    // SAFETY: see `Opened`.
    match unsafe { file(opened) }.lock.raise(level) {
        Err(Errno::Ebusy) => ffi::SQLITE_BUSY,
        result => status(result, ffi::SQLITE_IOERR_LOCK),
    }
}

unsafe extern "C" fn unlock(opened: Opened, level: c_int) -> c_int {
    // SAFETY: see `Opened`.
    unsafe { file(opened) }.lock.lower(level);
    ffi::SQLITE_OK
}

unsafe extern "C" fn check_reserved(opened: Opened, answer: *mut c_int) -> c_int {
    // SAFETY: see `Opened`. `answer` is ours to write.
    unsafe { *answer = file(opened).lock.has_writer().into() };
    ffi::SQLITE_OK
}

extern "C" fn control(_: Opened, _: c_int, _: *mut c_void) -> c_int {
    ffi::SQLITE_NOTFOUND
}

extern "C" fn characteristics(_: Opened) -> c_int {
    ffi::SQLITE_IOCAP_POWERSAFE_OVERWRITE
}

static FILE_METHODS: ffi::sqlite3_io_methods = ffi::sqlite3_io_methods {
    iVersion: 1,
    xClose: Some(close),
    xRead: Some(read),
    xWrite: Some(write),
    xTruncate: Some(truncate),
    xSync: Some(sync),
    xFileSize: Some(measure),
    xLock: Some(lock),
    xUnlock: Some(unlock),
    xCheckReservedLock: Some(check_reserved),
    xFileControl: Some(control),
    xDeviceCharacteristics: Some(characteristics),
    // SAFETY: the other methods are optional.
    ..unsafe { std::mem::zeroed() }
};

/// Returns SQLite's flags as they turned out: a file that cannot be written is opened for reading.
fn open_path(path: String, mut flags: c_int) -> Result<(File, c_int), Errno> {
    let mut how = OpenFlags::READ;
    how.set(OpenFlags::WRITE, flags & ffi::SQLITE_OPEN_READWRITE != 0);
    how.set(OpenFlags::CREATE, flags & ffi::SQLITE_OPEN_CREATE != 0);
    how.set(OpenFlags::EXCLUSIVE, flags & ffi::SQLITE_OPEN_EXCLUSIVE != 0);
    lease::confirm(&path)?;
    let fd = match vfs::open(&path, how, 0o644) {
        Err(Errno::Eacces | Errno::Erofs) => {
            flags = flags & !(ffi::SQLITE_OPEN_READWRITE | ffi::SQLITE_OPEN_CREATE) | ffi::SQLITE_OPEN_READONLY;
            vfs::open(&path, OpenFlags::READ, 0)?
        }
        opened => opened?,
    };
    let lock = Lock::new(fd, &path)?;
    Ok((File { base: ffi::sqlite3_file { pMethods: &FILE_METHODS }, fd, path, lock }, flags))
}

unsafe extern "C" fn open(
    _: *mut ffi::sqlite3_vfs,
    name: *const c_char,
    opened: Opened,
    flags: c_int,
    granted: *mut c_int,
) -> c_int {
    // SAFETY: `opened` has room for a `File`, and `granted` is null or ours to write.
    unsafe {
        (*opened).pMethods = std::ptr::null();
        let Ok((file, flags)) = open_path(text_at(name).unwrap_or_default(), flags) else {
            return ffi::SQLITE_CANTOPEN;
        };
        opened.cast::<File>().write(file);
        if let Some(granted) = granted.as_mut() {
            *granted = flags;
        }
    }
    ffi::SQLITE_OK
}

unsafe extern "C" fn delete(_: *mut ffi::sqlite3_vfs, name: *const c_char, _: c_int) -> c_int {
    // SAFETY: SQLite passes a C string.
    let path = unsafe { text_at(name) }.unwrap_or_default();
    match lease::confirm(&path).and_then(|()| vfs::unlink(&path)) {
        Err(Errno::Enoent) => ffi::SQLITE_IOERR_DELETE_NOENT,
        result => status(result, ffi::SQLITE_IOERR_DELETE),
    }
}

unsafe extern "C" fn access(
    _: *mut ffi::sqlite3_vfs,
    name: *const c_char,
    question: c_int,
    answer: *mut c_int,
) -> c_int {
    // SAFETY: SQLite passes a C string.
    let path = unsafe { text_at(name) }.unwrap_or_default();
    let is_so = match question {
        ffi::SQLITE_ACCESS_EXISTS => vfs::stat(&Target::Path(path)).is_ok_and(|found| found.size > 0),
        _ => vfs::access(&path, Permissions::READ | Permissions::WRITE).is_ok(),
    };
    // SAFETY: `answer` is ours to write.
    unsafe { *answer = is_so.into() };
    ffi::SQLITE_OK
}

unsafe extern "C" fn resolve(_: *mut ffi::sqlite3_vfs, name: *const c_char, room: c_int, into: *mut c_char) -> c_int {
    // SAFETY: SQLite passes a C string.
    let path = unsafe { text_at(name) }.unwrap_or_default();
    let resolved = vfs::real_path(&path).or_else(|_| {
        let (folder, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
        vfs::real_path(&format!("{folder}.")).map(|folder| format!("{}/{name}", folder.trim_end_matches('/')))
    });
    let Some(resolved) = resolved.ok().filter(|path| path.len() < room as usize) else { return ffi::SQLITE_CANTOPEN };
    // SAFETY: it fits, with its NUL.
    unsafe { into.copy_from_nonoverlapping(crate::c_text(&resolved).as_ptr(), resolved.len() + 1) };
    ffi::SQLITE_OK
}

unsafe extern "C" fn randomize(_: *mut ffi::sqlite3_vfs, length: c_int, into: *mut c_char) -> c_int {
    // SAFETY: `into` has room for `length` bytes.
    sys::random::fill(unsafe { std::slice::from_raw_parts_mut(into.cast(), length as usize) });
    length
}

extern "C" fn sleep(_: *mut ffi::sqlite3_vfs, microseconds: c_int) -> c_int {
    pause(Duration::from_micros(microseconds as u64));
    microseconds
}

unsafe extern "C" fn tell_time(_: *mut ffi::sqlite3_vfs, now: *mut i64) -> c_int {
    // SAFETY: `now` is ours to write.
    unsafe { *now = UNIX_EPOCH_IN_JULIAN_MILLISECONDS + clock::since_epoch().as_millis() as i64 };
    ffi::SQLITE_OK
}

#[unsafe(no_mangle)]
extern "C" fn sqlite3_os_init() -> c_int {
    let system = ffi::sqlite3_vfs {
        iVersion: 2,
        szOsFile: size_of::<File>() as c_int,
        mxPathname: 4095,
        zName: c"nodecell".as_ptr(),
        xOpen: Some(open),
        xDelete: Some(delete),
        xAccess: Some(access),
        xFullPathname: Some(resolve),
        xRandomness: Some(randomize),
        xSleep: Some(sleep),
        xCurrentTimeInt64: Some(tell_time),
        // SAFETY: the other fields are optional.
        ..unsafe { std::mem::zeroed() }
    };
    // SAFETY: the table is never freed.
    unsafe { ffi::sqlite3_vfs_register(Box::into_raw(Box::new(system)), 1) }
}

#[unsafe(no_mangle)]
extern "C" fn sqlite3_os_end() -> c_int {
    ffi::SQLITE_OK
}
