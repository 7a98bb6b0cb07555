//! The WHATWG encodings, for `TextDecoder`.

use std::cell::RefCell;

use engine::access::new_string;
use rquickjs::function::Func;
use rquickjs::{Ctx, Function, Object, Result, Value};
use text::Decoder;

use crate::convert::{Bytes, Text};

fn new_decoder<'js>(ctx: Ctx<'js>, name: String, is_fatal: bool, keeps_bom: bool) -> Result<Option<Function<'js>>> {
    let Some(decoder) = Decoder::new(&name, is_fatal, keeps_bom).map(RefCell::new) else { return Ok(None) };
    let decode = move |ctx: Ctx<'js>, bytes: Bytes<'js>, is_last: bool| -> Result<Option<Value<'js>>> {
        let decoded = decoder.borrow_mut().decode(bytes.as_slice(), is_last);
        decoded.map(|text| new_string(&ctx, text.units())).transpose()
    };
    Function::new(ctx, decode).map(Some)
}

pub fn register(binding: &Object<'_>) -> Result<()> {
    binding.set("encodingForLabel", Func::from(|label: Text<'_>| text::encoding_for_label(&label.to_str())))?;
    binding.set("newDecoder", Func::from(new_decoder))
}
