//! HTTP/2's header compression.

use loona_hpack::Decoder;
use loona_hpack::encoder::encode_integer;
use rquickjs::prelude::Func;
use rquickjs::{Ctx, Object, Result};

use crate::convert::{Bytes, OwnedBytes, Text};
use crate::native::{Handle, wrap};

/// What HTTP/2 adds to each field's size when it weighs a list against its limit.
const FIELD_OVERHEAD: usize = 32;
const NOT_INDEXED: u8 = 0x00;
const NEVER_INDEXED: u8 = 0x10;
/// A shorter cookie could be guessed through a proxy's compression.
const GUESSABLE_LENGTH: usize = 20;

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
fn encode(fields: Vec<Text<'_>>, sensitive: Vec<String>) -> OwnedBytes {
    let mut block = Vec::new();
    for [name, value] in fields.as_chunks::<2>().0 {
        let (name, value) = (name.to_str(), value.to_str());
        let is_sensitive = name == "authorization"
            || (name == "cookie" && value.len() < GUESSABLE_LENGTH)
            || sensitive.iter().any(|marked| *marked == name);
        block.push(if is_sensitive { NEVER_INDEXED } else { NOT_INDEXED });
        for text in [name, value] {
            let latin1: Vec<u8> = text.chars().map(|character| character as u8).collect();
            block.extend(encode_integer(latin1.len(), 7));
            block.extend(latin1);
        }
    }
    OwnedBytes(block)
}

fn take_integer(rest: &mut &[u8], prefix_bits: u32) -> Option<usize> {
    let full = (1 << prefix_bits) - 1;
    let mut value = usize::from(*rest.split_off_first()?) & full;
    let (mut has_more, mut shift) = (value == full, 0);
    while has_more {
        let byte = *rest.split_off_first()?;
        value = value.checked_add(usize::from(byte & 0x7f).checked_shl(shift)?)?;
        (has_more, shift) = (byte & 0x80 != 0, shift + 7);
    }
    Some(value)
}

/// Passes the next field, and says whether it is marked never to be indexed.
fn skip_field(rest: &mut &[u8]) -> Option<bool> {
    // Changes of the table's size are no fields.
    while rest.first()? & 0xe0 == 0x20 {
        take_integer(rest, 5)?;
    }
    let first = *rest.first()?;
    let strings = match first {
        0x80.. => take_integer(rest, 7).map(|_| 0)?,
        _ if take_integer(rest, if first >= 0x40 { 6 } else { 4 })? == 0 => 2,
        _ => 1,
    };
    for _ in 0..strings {
        let length = take_integer(rest, 7)?;
        rest.split_off(..length)?;
    }
    Some(first & 0xf0 == NEVER_INDEXED)
}

/// The decoder does not tell which fields these are.
fn sensitive_places(block: Bytes<'_>) -> Vec<usize> {
    let mut rest = block.as_slice();
    let marks = std::iter::from_fn(|| skip_field(&mut rest));
    marks.enumerate().filter_map(|(place, is_sensitive)| is_sensitive.then_some(place)).collect()
}

pub fn register(binding: &Object<'_>) -> Result<()> {
    binding.set("createDecoder", Func::from(create_decoder))?;
    binding.set("decode", Func::from(decode))?;
    binding.set("sensitivePlaces", Func::from(sensitive_places))?;
    binding.set("encode", Func::from(encode))
}
