//! Ways to copy data between databases: changesets, images and backups.

use std::ffi::{c_char, c_int, c_void};
use std::ptr::{null, null_mut};
use std::rc::Rc;

use crate::callbacks::{ask, text_value};
use crate::connection::Child;
use crate::value::bytes_at;
use crate::{Callback, Connection, Result, Value, c_text, check, ffi};

/// # Safety
/// `block` is null, or `length` bytes from SQLite's allocator.
unsafe fn take(block: *mut c_void, length: usize) -> Vec<u8> {
    // SAFETY: promised by the caller.
    unsafe {
        let bytes = bytes_at(block.cast(), length).to_vec();
        ffi::sqlite3_free(block);
        bytes
    }
}

/// Records changes.
pub struct Session(Child<ffi::sqlite3_session>);

impl Session {
    pub fn start(connection: &Rc<Connection>, schema: &str, table: Option<&str>) -> Result<Self> {
        // SAFETY: `with` lends an open connection. `Child` releases once, and lends nothing afterwards.
        connection.with(|db| unsafe {
            let mut raw = null_mut();
            check(ffi::sqlite3session_create(db, c_text(schema).as_ptr(), &mut raw))?;
            let session = Session(Child::new(connection, raw, move || ffi::sqlite3session_delete(raw)));
            let table = table.map(c_text);
            check(ffi::sqlite3session_attach(raw, table.as_ref().map_or(null(), |table| table.as_ptr())))?;
            Ok(session)
        })
    }

    pub fn changes(&self, as_patchset: bool) -> Result<Vec<u8>> {
        let collect = if as_patchset { ffi::sqlite3session_patchset } else { ffi::sqlite3session_changeset };
        // SAFETY: `with` lends a live session, and the block is ours.
        self.0.with(|raw| unsafe {
            let (mut length, mut block) = (0, null_mut());
            check(collect(raw, &mut length, &mut block))?;
            Ok(take(block, length as usize))
        })
    }
}

unsafe extern "C" fn filter_table(callback: *mut c_void, table: *const c_char) -> c_int {
    // SAFETY: `apply_changes` passes its callback.
    unsafe { ask(callback, &[text_value(table)]) }.unwrap_or(0)
}

unsafe extern "C" fn resolve_conflict(
    callback: *mut c_void,
    kind: c_int,
    _: *mut ffi::sqlite3_changeset_iter,
) -> c_int {
    // SAFETY: `apply_changes` passes its callback.
    unsafe { ask(callback, &[Value::Real(kind.into())]) }.unwrap_or(ffi::SQLITE_CHANGESET_ABORT)
}

impl Connection {
    /// `decide` gets a table's name, to say whether it is wanted, or a kind of conflict, to resolve.
    /// Returns false if it aborted.
    pub fn apply_changes(&self, mut changes: Vec<u8>, mut decide: Callback) -> Result<bool> {
        // SAFETY: `with` lends an open connection, and both arguments outlive the call.
        self.with(|raw| unsafe {
            let (length, start) = (changes.len() as c_int, changes.as_mut_ptr().cast());
            match ffi::sqlite3changeset_apply(
                raw,
                length,
                start,
                Some(filter_table),
                Some(resolve_conflict),
                (&raw mut decide).cast(),
            ) {
                ffi::SQLITE_ABORT => Ok(false),
                code => check(code).map(|()| true),
            }
        })
    }

    /// The bytes that `schema` would have as a file.
    pub fn serialize(&self, schema: &str) -> Result<Vec<u8>> {
        // SAFETY: `with` lends an open connection, and the block is ours.
        self.with(|raw| unsafe {
            let mut length = 0;
            let block = ffi::sqlite3_serialize(raw, c_text(schema).as_ptr(), &mut length, 0);
            if block.is_null() && length != 0 {
                Err(self.last_error())
            } else {
                Ok(take(block.cast(), length as usize))
            }
        })
    }

    /// Replaces `schema` with a database in memory.
    pub fn deserialize(&self, schema: &str, image: &[u8]) -> Result<()> {
        // SAFETY: `with` lends an open connection, which takes over the block.
        self.with(|raw| unsafe {
            let block = ffi::sqlite3_malloc64(image.len() as u64).cast::<u8>();
            if block.is_null() {
                return check(ffi::SQLITE_NOMEM);
            }
            block.copy_from_nonoverlapping(image.as_ptr(), image.len());
            let (length, flags) =
                (image.len() as i64, ffi::SQLITE_DESERIALIZE_FREEONCLOSE | ffi::SQLITE_DESERIALIZE_RESIZEABLE);
            self.check(ffi::sqlite3_deserialize(raw, c_text(schema).as_ptr(), block, length, length, flags))
        })
    }
}

/// A copy to another database, made some pages at a time.
pub struct Backup(Child<ffi::sqlite3_backup>);

impl Backup {
    pub fn start(source: &Rc<Connection>, source_schema: &str, location: &str, target_schema: &str) -> Result<Self> {
        let target = Connection::open(location, false)?;
        let raw = source.with(|from| {
            target.with(|to| {
                // SAFETY: `with` lends open connections.
                Ok(unsafe {
                    ffi::sqlite3_backup_init(to, c_text(target_schema).as_ptr(), from, c_text(source_schema).as_ptr())
                })
            })
        })?;
        if raw.is_null() {
            return Err(target.last_error());
        }
        Ok(Backup(Child::new(source, raw, move || {
            // SAFETY: `Child` releases once, and both connections are still open.
            unsafe { ffi::sqlite3_backup_finish(raw) };
            drop(target);
        })))
    }

    /// Returns the total of pages, and how many remain unless it is done.
    pub fn step(&self, pages: i32) -> Result<(i32, Option<i32>)> {
        // SAFETY: `with` lends a live backup.
        self.0.with(|raw| unsafe {
            let code = ffi::sqlite3_backup_step(raw, pages);
            if !matches!(code, ffi::SQLITE_DONE | ffi::SQLITE_BUSY | ffi::SQLITE_LOCKED) {
                check(code)?;
            }
            Ok((
                ffi::sqlite3_backup_pagecount(raw),
                (code != ffi::SQLITE_DONE).then(|| ffi::sqlite3_backup_remaining(raw)),
            ))
        })
    }
}
