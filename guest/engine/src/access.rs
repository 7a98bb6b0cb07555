//! Strings and buffers as the engine holds them, without a copy (`direct-access.patch`).

use std::ffi::{c_int, c_void};
use std::ptr::NonNull;
use std::slice;

use rquickjs::{Ctx, Error, FromJs, Object, Result, Value, qjs};
use text::Units;

unsafe extern "C" {
    fn JS_GetStringUnits(flat: qjs::JSValue, length: &mut u32, is_wide: &mut bool) -> *const c_void;
    fn JS_NewStringLatin1(ctx: *mut qjs::JSContext, units: *const u8, length: usize) -> qjs::JSValue;
    fn JS_GetBytes(value: qjs::JSValue, data: &mut *mut u8, length: &mut u32) -> bool;
    fn JS_AddAccessFunctions(ctx: *mut qjs::JSContext, target: qjs::JSValue) -> c_int;
}

/// # Safety
/// `result` is an owned value that the engine just returned for `ctx`.
unsafe fn adopt<'js>(ctx: &Ctx<'js>, result: qjs::JSValue) -> Result<Value<'js>> {
    // SAFETY: the caller's promise.
    unsafe {
        if qjs::JS_IsException(result) { Err(Error::Exception) } else { Ok(Value::from_raw(ctx.clone(), result)) }
    }
}

/// A string argument whose code units can be read in place.
pub struct FlatString<'js>(Value<'js>);

impl FlatString<'_> {
    pub fn units(&self) -> Units<'_> {
        let (mut length, mut is_wide) = (0, false);
        // SAFETY: `from_js` flattened the string, whose units do not change while it is held.
        unsafe {
            let data = JS_GetStringUnits(self.0.as_raw(), &mut length, &mut is_wide);
            if is_wide {
                Units::Utf16(slice::from_raw_parts(data.cast(), length as usize))
            } else {
                Units::Latin1(slice::from_raw_parts(data.cast(), length as usize))
            }
        }
    }
}

impl<'js> FromJs<'js> for FlatString<'js> {
    fn from_js(ctx: &Ctx<'js>, value: Value<'js>) -> Result<Self> {
        // Converting anything else could run JavaScript while another argument's bytes are borrowed.
        if !value.is_string() {
            return Err(Error::new_from_js(value.type_name(), "string"));
        }
        // SAFETY: the value is live, and the result is owned.
        unsafe { adopt(ctx, qjs::JS_ToString(ctx.as_raw().as_ptr(), value.as_raw())) }.map(FlatString)
    }
}

pub fn new_string<'js>(ctx: &Ctx<'js>, units: Units<'_>) -> Result<Value<'js>> {
    let raw = ctx.as_raw().as_ptr();
    // SAFETY: both copy from a live slice, and return an owned value.
    unsafe {
        match units {
            Units::Latin1(units) => adopt(ctx, JS_NewStringLatin1(raw, units.as_ptr(), units.len())),
            Units::Utf16(units) => adopt(ctx, qjs::JS_NewStringUTF16(raw, units.as_ptr(), units.len() as _)),
        }
    }
}

/// The memory of a typed array, `DataView` or buffer, which is empty once detached. `None` for anything else.
pub fn memory_of(value: &Value<'_>) -> Option<NonNull<[u8]>> {
    let (mut data, mut length) = (std::ptr::null_mut(), 0);
    // SAFETY: it only reads a live value.
    let has_bytes = unsafe { JS_GetBytes(value.as_raw(), &mut data, &mut length) };
    has_bytes.then(|| NonNull::slice_from_raw_parts(NonNull::new(data).unwrap_or(NonNull::dangling()), length as usize))
}

/// Adds the functions that `shims/bindings/types.d.ts` describes.
pub fn add_functions(target: &Object<'_>) -> Result<()> {
    // SAFETY: the object is live in that context.
    let status = unsafe { JS_AddAccessFunctions(target.ctx().as_raw().as_ptr(), target.as_raw()) };
    if status < 0 { Err(Error::Exception) } else { Ok(()) }
}
