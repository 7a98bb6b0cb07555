//! V8's serialization format, for the plain data that makes up most messages: primitives, objects and arrays.
//! Anything else is handed to the shim, which calls back for what it contains.
//!
//! Both directions keep their own stack, so that nesting costs none of the host's.

mod read;
mod write;

use rquickjs::function::Func;
use rquickjs::{Object, Result};

mod tag {
    pub const PADDING: u8 = 0;
    pub const UNDEFINED: u8 = b'_';
    pub const NULL: u8 = b'0';
    pub const TRUE: u8 = b'T';
    pub const FALSE: u8 = b'F';
    pub const HOLE: u8 = b'-';
    pub const INT32: u8 = b'I';
    pub const UINT32: u8 = b'U';
    pub const DOUBLE: u8 = b'N';
    pub const LATIN1: u8 = b'"';
    pub const UTF16: u8 = b'c';
    pub const UTF8: u8 = b'S';
    pub const REFERENCE: u8 = b'^';
    pub const VIEW: u8 = b'V';
    pub const OBJECT: u8 = b'o';
    pub const OBJECT_END: u8 = b'{';
    pub const DENSE: u8 = b'A';
    pub const DENSE_END: u8 = b'$';
    pub const SPARSE: u8 = b'a';
    pub const SPARSE_END: u8 = b'@';
}

pub fn register(binding: &Object<'_>) -> Result<()> {
    binding.set("writeValues", Func::from(write::write_values))?;
    binding.set("readValue", Func::from(read::read_value))
}
