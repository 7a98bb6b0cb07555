//! How values cross between JavaScript and the bindings, decided once.

use std::borrow::Cow;
use std::ptr::NonNull;

use rquickjs::{CString, Ctx, Error, FromJs, IntoJs, Result, TypedArray, Value};
use sys::Errno;

/// A string argument as UTF-8, each lone surrogate replaced by U+FFFD as Node does.
/// (A `String` argument throws on one instead.)
pub struct Text<'js>(CString<'js>);

impl Text<'_> {
    /// Borrows from the engine unless there is a surrogate to replace.
    pub fn to_str(&self) -> Cow<'_, str> {
        let wtf8 = self.0.as_bytes();
        if let Ok(text) = std::str::from_utf8(wtf8) {
            return text.into();
        }
        let mut text = String::with_capacity(wtf8.len());
        for chunk in wtf8.utf8_chunks() {
            text.push_str(chunk.valid());
            // A surrogate is three invalid bytes, of which only the first is 0xED.
            if chunk.invalid().first() == Some(&0xED) {
                text.push(char::REPLACEMENT_CHARACTER);
            }
        }
        text.into()
    }
}

impl<'js> FromJs<'js> for Text<'js> {
    fn from_js(ctx: &Ctx<'js>, value: Value<'js>) -> Result<Self> {
        Ok(Text(rquickjs::String::from_js(ctx, value)?.to_cstring()?))
    }
}

/// The memory of any typed array, `DataView` or `ArrayBuffer` argument. A detached one is empty.
///
/// JavaScript can detach or resize the buffer, so a binding must not call any while it holds this.
pub struct Bytes<'js> {
    _owner: Value<'js>,
    memory: NonNull<[u8]>,
}

impl Bytes<'_> {
    pub fn as_slice(&self) -> &[u8] {
        // SAFETY: `_owner` keeps the buffer alive, and no JavaScript runs meanwhile.
        unsafe { self.memory.as_ref() }
    }

    /// Two arguments can be views of the same memory: copy from the other one first.
    pub fn as_mut_slice(&mut self) -> &mut [u8] {
        // SAFETY: as for `as_slice`.
        unsafe { self.memory.as_mut() }
    }
}

impl<'js> FromJs<'js> for Bytes<'js> {
    fn from_js(_: &Ctx<'js>, value: Value<'js>) -> Result<Self> {
        let memory = engine::access::memory_of(&value).ok_or_else(|| Error::new_from_js(value.type_name(), "bytes"))?;
        Ok(Bytes { _owner: value, memory })
    }
}

/// An argument that is either a string, taken as UTF-8, or bytes.
pub enum Data<'js> {
    Text(Text<'js>),
    Bytes(Bytes<'js>),
}

impl Data<'_> {
    pub fn to_bytes(&self) -> Cow<'_, [u8]> {
        match self {
            Data::Bytes(bytes) => bytes.as_slice().into(),
            Data::Text(text) => match text.to_str() {
                Cow::Borrowed(text) => text.as_bytes().into(),
                Cow::Owned(text) => text.into_bytes().into(),
            },
        }
    }
}

impl<'js> FromJs<'js> for Data<'js> {
    fn from_js(ctx: &Ctx<'js>, value: Value<'js>) -> Result<Self> {
        if value.is_string() {
            Text::from_js(ctx, value).map(Data::Text)
        } else {
            Bytes::from_js(ctx, value).map(Data::Bytes)
        }
    }
}

/// A result that becomes a `Uint8Array`, without a copy.
pub struct OwnedBytes(pub Vec<u8>);

impl<'js> IntoJs<'js> for OwnedBytes {
    fn into_js(self, ctx: &Ctx<'js>) -> Result<Value<'js>> {
        TypedArray::<u8>::new(ctx.clone(), self.0).map(TypedArray::into_value)
    }
}

/// A result that becomes its value, or a negative errno. Only the shim knows what to throw.
pub struct OrErrno<T>(pub std::result::Result<T, Errno>);

impl<'js, T: IntoJs<'js>> IntoJs<'js> for OrErrno<T> {
    fn into_js(self, ctx: &Ctx<'js>) -> Result<Value<'js>> {
        match self.0 {
            Ok(value) => value.into_js(ctx),
            Err(errno) => errno.to_uv().into_js(ctx),
        }
    }
}

/// 0, or a negative errno.
pub fn status(result: std::result::Result<(), Errno>) -> i32 {
    result.map_or_else(Errno::to_uv, |()| 0)
}

/// Milliseconds on the monotonic clock as the host takes them. `Infinity` is no deadline.
pub fn deadline(milliseconds: f64) -> Option<u64> {
    milliseconds.is_finite().then(|| (milliseconds * 1e6).ceil() as u64)
}
