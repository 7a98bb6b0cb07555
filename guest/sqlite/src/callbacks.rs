//! Calls from SQLite back to the program: functions, aggregates and the authorizer.

use std::cell::Cell;
use std::ffi::{c_char, c_int, c_void};
use std::ptr::null_mut;
use std::rc::Rc;

use crate::{Connection, Result, Value, c_text, ffi, text_at};

/// Answers `None` to fail. The reason is the caller's to keep.
pub type Callback = Rc<dyn Fn(&[Value]) -> Option<Value<'static>>>;

const STEP: u8 = 0;
const INVERSE: u8 = 1;
const VALUE: u8 = 2;
const FINAL: u8 = 3;

thread_local! {
    static NEXT_GROUP: Cell<f64> = const { Cell::new(1.0) };
}

/// # Safety
/// `callback` points at a `Callback`.
pub unsafe fn ask(callback: *mut c_void, arguments: &[Value]) -> Option<c_int> {
    // SAFETY: promised by the caller. The clone survives the callback's replacing itself.
    match unsafe { (*callback.cast::<Callback>()).clone() }(arguments)? {
        Value::Real(answer) => Some(answer as c_int),
        _ => None,
    }
}

/// # Safety
/// `text` is null or a C string.
pub unsafe fn text_value(text: *const c_char) -> Value<'static> {
    // SAFETY: promised by the caller.
    unsafe { text_at(text) }.map_or(Value::Null, |text| Value::Text(text.into()))
}

unsafe fn answer(
    context: *mut ffi::sqlite3_context,
    mut arguments: Vec<Value>,
    count: c_int,
    values: *mut *mut ffi::sqlite3_value,
) {
    // SAFETY: SQLite passes `count` values, and the data that `define` gave it.
    unsafe {
        arguments.extend((0..count as usize).map(|index| Value::read(*values.add(index))));
        let copy = ffi::SQLITE_TRANSIENT();
        match (*ffi::sqlite3_user_data(context).cast::<Callback>())(&arguments) {
            None => ffi::sqlite3_result_error(context, c"".as_ptr(), -1),
            Some(Value::Null) => {}
            Some(Value::Integer(number)) => ffi::sqlite3_result_int64(context, number),
            Some(Value::Real(number)) => ffi::sqlite3_result_double(context, number),
            Some(Value::Text(text)) => {
                ffi::sqlite3_result_text(context, text.as_ptr().cast(), text.len() as c_int, copy)
            }
            Some(Value::Blob(bytes)) => {
                ffi::sqlite3_result_blob(context, bytes.as_ptr().cast(), bytes.len() as c_int, copy)
            }
        }
    }
}

unsafe extern "C" fn scalar(context: *mut ffi::sqlite3_context, count: c_int, values: *mut *mut ffi::sqlite3_value) {
    // SAFETY: as SQLite passed them.
    unsafe { answer(context, Vec::new(), count, values) }
}

unsafe extern "C" fn accumulate<const PHASE: u8>(
    context: *mut ffi::sqlite3_context,
    count: c_int,
    values: *mut *mut ffi::sqlite3_value,
) {
    // SAFETY: as SQLite passed them.
    unsafe {
        // The slot starts as zero. Its address would not do, as a later group can get the same one.
        let Some(group) = ffi::sqlite3_aggregate_context(context, 8).cast::<f64>().as_mut() else {
            return ffi::sqlite3_result_error_nomem(context);
        };
        if *group == 0.0 {
            *group = NEXT_GROUP.replace(NEXT_GROUP.get() + 1.0);
        }
        answer(context, vec![Value::Real(PHASE.into()), Value::Real(*group)], count, values);
    }
}

unsafe extern "C" fn report<const PHASE: u8>(context: *mut ffi::sqlite3_context) {
    // SAFETY: no value is read.
    unsafe { accumulate::<PHASE>(context, 0, null_mut()) }
}

unsafe extern "C" fn forget(callback: *mut c_void) {
    // SAFETY: SQLite returns the box of `define` once.
    drop(unsafe { Box::from_raw(callback.cast::<Callback>()) });
}

unsafe extern "C" fn authorize(
    callback: *mut c_void,
    action: c_int,
    first: *const c_char,
    second: *const c_char,
    schema: *const c_char,
    trigger: *const c_char,
) -> c_int {
    // SAFETY: the connection keeps the callback, and SQLite passes C strings or null.
    unsafe {
        ask(
            callback,
            &[
                Value::Real(action.into()),
                text_value(first),
                text_value(second),
                text_value(schema),
                text_value(trigger),
            ],
        )
    }
    .unwrap_or(ffi::SQLITE_DENY)
}

impl Connection {
    /// `arity` is -1 for any, and `flags` are SQLite's function flags.
    pub fn define_function(&self, name: &str, arity: i32, flags: i32, callback: Callback) -> Result<()> {
        // SAFETY: `with` lends an open connection, which takes over the box.
        self.with(|raw| unsafe {
            let (name, data) = (c_text(name), Box::into_raw(Box::new(callback)).cast());
            self.check(ffi::sqlite3_create_function_v2(
                raw,
                name.as_ptr(),
                arity,
                flags | ffi::SQLITE_UTF8,
                data,
                Some(scalar),
                None,
                None,
                Some(forget),
            ))
        })
    }

    /// `callback` gets the phase and a number that tells groups apart, before the row's values.
    pub fn define_aggregate(
        &self,
        name: &str,
        arity: i32,
        flags: i32,
        is_window: bool,
        callback: Callback,
    ) -> Result<()> {
        // SAFETY: as for `define_function`.
        self.with(|raw| unsafe {
            self.check(ffi::sqlite3_create_window_function(
                raw,
                c_text(name).as_ptr(),
                arity,
                flags | ffi::SQLITE_UTF8,
                Box::into_raw(Box::new(callback)).cast(),
                Some(accumulate::<STEP>),
                Some(report::<FINAL>),
                if is_window { Some(report::<VALUE>) } else { None },
                if is_window { Some(accumulate::<INVERSE>) } else { None },
                Some(forget),
            ))
        })
    }

    pub fn set_authorizer(&self, callback: Option<Callback>) -> Result<()> {
        self.with(|raw| {
            let mut kept = callback.map(Box::new);
            let data = kept.as_deref_mut().map_or(null_mut(), std::ptr::from_mut);
            // SAFETY: the connection keeps the box for as long as SQLite knows of it.
            let code = unsafe {
                ffi::sqlite3_set_authorizer(raw, if data.is_null() { None } else { Some(authorize) }, data.cast())
            };
            self.authorizer.replace(kept);
            self.check(code)
        })
    }
}
