//! A database connection, and the objects that must not outlive it.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ptr::null_mut;
use std::rc::Rc;
use std::sync::Once;

use crate::{Callback, Error, Result, c_text, ffi, memory, text_at, vfs};

type Release = Box<dyn FnOnce()>;

#[derive(Default)]
pub struct Connection {
    /// Null once closed.
    raw: Cell<*mut ffi::sqlite3>,
    /// How many calls into SQLite are under way: a callback can make another.
    depth: Cell<u32>,
    /// How to free each live `Child`, by its address.
    children: RefCell<BTreeMap<usize, Release>>,
    pub(crate) authorizer: RefCell<Option<Box<Callback>>>,
}

impl Connection {
    /// `location` is a path, a `file:` URI or `:memory:`.
    pub fn open(location: &str, read_only: bool) -> Result<Rc<Self>> {
        static SET_UP: Once = Once::new();
        SET_UP.call_once(memory::install);
        let access =
            if read_only { ffi::SQLITE_OPEN_READONLY } else { ffi::SQLITE_OPEN_READWRITE | ffi::SQLITE_OPEN_CREATE };
        let connection = Rc::new(Connection::default());
        let flags = access | ffi::SQLITE_OPEN_URI;
        // SAFETY: SQLite fills in `raw`, even when it fails.
        connection.check(unsafe {
            ffi::sqlite3_open_v2(c_text(location).as_ptr(), connection.raw.as_ptr(), flags, std::ptr::null())
        })?;
        // Processes share no memory, and SQLite then reads a write-ahead log only in this mode.
        if connection.location("main")?.is_some_and(|path| vfs::uses_write_ahead_log(&path)) {
            connection.execute("PRAGMA locking_mode = EXCLUSIVE")?;
        }
        Ok(connection)
    }

    pub fn close(&self) -> Result<()> {
        if self.depth.get() > 0 {
            return Err(Error::State("database cannot be closed while in a callback"));
        }
        let raw = self.raw.replace(null_mut());
        self.children.take().into_values().for_each(|release| release());
        // SAFETY: nothing else refers to the connection now, and null is allowed.
        unsafe { ffi::sqlite3_close(raw) };
        self.authorizer.take();
        Ok(())
    }

    /// Lends out the open connection, which cannot be closed meanwhile.
    pub(crate) fn with<T>(&self, work: impl FnOnce(*mut ffi::sqlite3) -> Result<T>) -> Result<T> {
        if self.raw.get().is_null() {
            return Err(Error::State("database is not open"));
        }
        self.depth.set(self.depth.get() + 1);
        let result = work(self.raw.get());
        self.depth.set(self.depth.get() - 1);
        result
    }

    pub(crate) fn last_error(&self) -> Error {
        let raw = self.raw.get();
        // SAFETY: both calls take an open connection or null.
        unsafe {
            Error::Sqlite {
                code: ffi::sqlite3_extended_errcode(raw),
                message: text_at(ffi::sqlite3_errmsg(raw)).unwrap_or_default(),
            }
        }
    }

    pub(crate) fn check(&self, code: i32) -> Result<()> {
        if code == ffi::SQLITE_OK { Ok(()) } else { Err(self.last_error()) }
    }

    pub fn execute(&self, sql: &str) -> Result<()> {
        self.with(|raw| {
            // SAFETY: `with` lends an open connection.
            self.check(unsafe { ffi::sqlite3_exec(raw, c_text(sql).as_ptr(), None, null_mut(), null_mut()) })
        })
    }

    /// Sets one of the `SQLITE_DBCONFIG_` options that are on or off.
    pub fn switch(&self, option: i32, is_on: bool) -> Result<()> {
        if !(ffi::SQLITE_DBCONFIG_ENABLE_FKEY..=ffi::SQLITE_DBCONFIG_DQS_DDL).contains(&option) {
            return crate::check(ffi::SQLITE_MISUSE);
        }
        // SAFETY: each option in that range takes these two arguments.
        self.with(|raw| self.check(unsafe { ffi::sqlite3_db_config(raw, option, i32::from(is_on), null_mut::<i32>()) }))
    }

    pub fn set_busy_timeout(&self, milliseconds: i32) -> Result<()> {
        // SAFETY: `with` lends an open connection.
        self.with(|raw| self.check(unsafe { ffi::sqlite3_busy_timeout(raw, milliseconds) }))
    }

    /// Returns one of the `SQLITE_LIMIT_` limits, and then sets it unless `value` is negative.
    pub fn limit(&self, which: i32, value: i32) -> Result<i32> {
        // SAFETY: `with` lends an open connection.
        self.with(|raw| Ok(unsafe { ffi::sqlite3_limit(raw, which, value) }))
    }

    pub fn is_in_transaction(&self) -> Result<bool> {
        // SAFETY: `with` lends an open connection.
        self.with(|raw| Ok(unsafe { ffi::sqlite3_get_autocommit(raw) } == 0))
    }

    /// The file that holds `schema`, if one does.
    pub fn location(&self, schema: &str) -> Result<Option<String>> {
        self.with(|raw| {
            // SAFETY: `with` lends an open connection.
            Ok(unsafe { text_at(ffi::sqlite3_db_filename(raw, c_text(schema).as_ptr())) }
                .filter(|path| !path.is_empty()))
        })
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        let _ = self.close();
    }
}

/// One of SQLite's objects, freed when this is dropped or its connection closes.
pub(crate) struct Child<T> {
    pub connection: Rc<Connection>,
    raw: *mut T,
    is_in_use: Cell<bool>,
}

impl<T> Child<T> {
    pub fn new(connection: &Rc<Connection>, raw: *mut T, release: impl FnOnce() + 'static) -> Self {
        connection.children.borrow_mut().insert(raw.addr(), Box::new(release));
        Child { connection: connection.clone(), raw, is_in_use: Cell::new(false) }
    }

    /// Lends out the live object, to one caller at a time.
    pub fn with<R>(&self, work: impl FnOnce(*mut T) -> Result<R>) -> Result<R> {
        self.connection.with(|_| {
            if self.is_in_use.replace(true) {
                return Err(Error::State("statement is already being executed"));
            }
            let result = work(self.raw);
            self.is_in_use.set(false);
            result
        })
    }
}

impl<T> Drop for Child<T> {
    fn drop(&mut self) {
        let release = self.connection.children.borrow_mut().remove(&self.raw.addr());
        if let Some(release) = release {
            let _ = self.connection.with(|_| {
                release();
                Ok(())
            });
        }
    }
}
