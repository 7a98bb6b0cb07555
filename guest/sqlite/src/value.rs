//! SQL's values.

use std::borrow::Cow;

use crate::ffi;

pub enum Value<'a> {
    Null,
    Integer(i64),
    Real(f64),
    Text(Cow<'a, str>),
    Blob(Cow<'a, [u8]>),
}

/// # Safety
/// `start` is null, or points at `length` bytes that last for `'a`.
pub unsafe fn bytes_at<'a>(start: *const u8, length: usize) -> &'a [u8] {
    // SAFETY: promised by the caller.
    if start.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(start, length) } }
}

impl Value<'_> {
    /// # Safety
    /// `raw` stays valid and unchanged for as long as the result.
    pub(crate) unsafe fn read(raw: *mut ffi::sqlite3_value) -> Self {
        // SAFETY: promised by the caller. The length is asked for after any conversion.
        unsafe {
            let bytes = |start| bytes_at(start, ffi::sqlite3_value_bytes(raw) as usize);
            match ffi::sqlite3_value_type(raw) {
                ffi::SQLITE_INTEGER => Value::Integer(ffi::sqlite3_value_int64(raw)),
                ffi::SQLITE_FLOAT => Value::Real(ffi::sqlite3_value_double(raw)),
                ffi::SQLITE_TEXT => Value::Text(String::from_utf8_lossy(bytes(ffi::sqlite3_value_text(raw)))),
                ffi::SQLITE_BLOB => Value::Blob(bytes(ffi::sqlite3_value_blob(raw).cast()).into()),
                _ => Value::Null,
            }
        }
    }
}
