//! HTTP/2's header compression.

use loona_hpack::Decoder;
use loona_hpack::encoder::encode_integer;
use rquickjs::prelude::Func;
use rquickjs::{Ctx, Object, Result};

use crate::convert::{Bytes, OwnedBytes, Text};
use crate::native::{Handle, wrap};

/// What HTTP/2 adds to each field's size when it weighs a list against its limit.
const FIELD_OVERHEAD: usize = 32;
const NEVER_INDEXED: u8 = 0x10;

type DecoderHandle<'js> = Handle<'js, Decoder<'static>>;

fn create_decoder(ctx: Ctx<'_>, table_limit: usize) -> Result<DecoderHandle<'_>> {
    let mut decoder = Decoder::new();
    decoder.set_max_allowed_table_size(table_limit);
    wrap(&ctx, decoder)
}

/// `None` if the block is broken. A list that outweighs `limit` comes back with one lone item.
fn decode(decoder: DecoderHandle<'_>, block: Bytes<'_>, limit: usize) -> Option<Vec<String>> {
    let mut fields = Vec::new();
    let mut weight = 0;
    let decoded = decoder.borrow_mut().0.decode_with_cb(block.as_slice(), |name, value| {
        weight += name.len() + value.len() + FIELD_OVERHEAD;
        if weight <= limit {
            fields.extend([name, value].map(|text| text.iter().copied().map(char::from).collect::<String>()));
        }
    });
    decoded.ok().map(|()| if weight <= limit { fields } else { vec![String::new()] })
}

/// Uses no table, so it is right for any table size and a secret cannot leak through compression.
fn encode(fields: Vec<Text<'_>>) -> OwnedBytes {
    let mut block = Vec::new();
    for (index, text) in fields.iter().enumerate() {
        let latin1: Vec<u8> = text.to_str().chars().map(|character| character as u8).collect();
        if index % 2 == 0 {
            block.push(NEVER_INDEXED);
        }
        block.extend(encode_integer(latin1.len(), 7));
        block.extend(latin1);
    }
    OwnedBytes(block)
}

pub fn register(binding: &Object<'_>) -> Result<()> {
    binding.set("createDecoder", Func::from(create_decoder))?;
    binding.set("decode", Func::from(decode))?;
    binding.set("encode", Func::from(encode))
}
