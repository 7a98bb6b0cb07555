//! Prepared statements. One that holds no SQL is null, which every call here allows.

use std::ffi::c_char;
use std::ptr::null_mut;
use std::rc::Rc;

use crate::connection::Child;
use crate::{Connection, Result, Value, c_text, ffi, text_at};

type Describe = unsafe extern "C" fn(*mut ffi::sqlite3_stmt, i32) -> *const c_char;

pub struct Statement(Child<ffi::sqlite3_stmt>);

impl Statement {
    pub fn prepare(connection: &Rc<Connection>, sql: &str) -> Result<Self> {
        let mut raw = null_mut();
        connection.with(|db| {
            // SAFETY: `with` lends an open connection.
            connection.check(unsafe { ffi::sqlite3_prepare_v2(db, c_text(sql).as_ptr(), -1, &mut raw, null_mut()) })
        })?;
        // SAFETY: `Child` releases once, and lends nothing afterwards.
        Ok(Statement(Child::new(connection, raw, move || _ = unsafe { ffi::sqlite3_finalize(raw) })))
    }

    /// Goes back to before the first row, and gives up any lock.
    pub fn reset(&self) -> Result<()> {
        // SAFETY: `with` lends a live statement.
        self.0.with(|raw| self.0.connection.check(unsafe { ffi::sqlite3_reset(raw) }))
    }

    /// Resets, and sets every parameter to null.
    pub fn clear(&self) -> Result<()> {
        // SAFETY: `with` lends a live statement.
        self.0.with(|raw| unsafe {
            if !raw.is_null() {
                ffi::sqlite3_reset(raw);
                ffi::sqlite3_clear_bindings(raw);
            }
            Ok(())
        })
    }

    /// `index` counts from 1.
    pub fn bind(&self, index: i32, value: &Value) -> Result<()> {
        // SAFETY: `with` lends a live statement, and SQLite copies what is transient.
        self.0.with(|raw| unsafe {
            let copy = ffi::SQLITE_TRANSIENT();
            crate::check(match value {
                Value::Null => ffi::sqlite3_bind_null(raw, index),
                Value::Integer(number) => ffi::sqlite3_bind_int64(raw, index, *number),
                Value::Real(number) => ffi::sqlite3_bind_double(raw, index, *number),
                Value::Text(text) => ffi::sqlite3_bind_text(raw, index, text.as_ptr().cast(), text.len() as i32, copy),
                Value::Blob(bytes) => {
                    ffi::sqlite3_bind_blob(raw, index, bytes.as_ptr().cast(), bytes.len() as i32, copy)
                }
            })
        })
    }

    /// Shows the next row to `read`. At the end, or on an error, it resets.
    pub fn step<T>(&self, read: impl FnOnce(&mut dyn Iterator<Item = Value<'_>>) -> T) -> Result<Option<T>> {
        // SAFETY: `with` lends a live statement to nobody else, so the row stays as it is during `read`.
        self.0.with(|raw| unsafe {
            if ffi::sqlite3_step(raw) != ffi::SQLITE_ROW {
                return self.0.connection.check(ffi::sqlite3_reset(raw)).map(|()| None);
            }
            let mut row =
                (0..ffi::sqlite3_column_count(raw)).map(|index| Value::read(ffi::sqlite3_column_value(raw, index)));
            Ok(Some(read(&mut row)))
        })
    }

    /// How many rows the connection's last statement changed, and the last row id that it inserted.
    pub fn changes(&self) -> Result<[i64; 2]> {
        // SAFETY: `with` lends an open connection.
        self.0.connection.with(|db| Ok(unsafe { [ffi::sqlite3_changes64(db), ffi::sqlite3_last_insert_rowid(db)] }))
    }

    pub fn parameter_names(&self) -> Result<Vec<Option<String>>> {
        // SAFETY: `with` lends a live statement.
        self.0.with(|raw| unsafe {
            Ok((1..=ffi::sqlite3_bind_parameter_count(raw))
                .map(|index| text_at(ffi::sqlite3_bind_parameter_name(raw, index)))
                .collect())
        })
    }

    fn describe_columns(&self, describe: Describe) -> Result<Vec<Option<String>>> {
        // SAFETY: `with` lends a live statement.
        self.0.with(|raw| unsafe {
            Ok((0..ffi::sqlite3_column_count(raw)).map(|index| text_at(describe(raw, index))).collect())
        })
    }

    pub fn column_names(&self) -> Result<Vec<Option<String>>> {
        self.describe_columns(ffi::sqlite3_column_name)
    }

    /// Four lists: the column, database, table and declared type that each result column comes from.
    pub fn column_origins(&self) -> Result<Vec<Vec<Option<String>>>> {
        let facts: [Describe; 4] = [
            ffi::sqlite3_column_origin_name,
            ffi::sqlite3_column_database_name,
            ffi::sqlite3_column_table_name,
            ffi::sqlite3_column_decltype,
        ];
        facts.into_iter().map(|describe| self.describe_columns(describe)).collect()
    }

    /// With `is_expanded`, parameters are replaced by their values.
    pub fn sql(&self, is_expanded: bool) -> Result<String> {
        // SAFETY: `with` lends a live statement, and the expanded text is ours to free.
        self.0.with(|raw| unsafe {
            if !is_expanded {
                return Ok(text_at(ffi::sqlite3_sql(raw)).unwrap_or_default());
            }
            let expanded = ffi::sqlite3_expanded_sql(raw);
            let text = text_at(expanded);
            ffi::sqlite3_free(expanded.cast());
            Ok(text.unwrap_or_default())
        })
    }
}
