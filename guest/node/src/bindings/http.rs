//! The parts of HTTP/1 that loop over bytes.

use nodecell_http::{Body, Head, Header, Outcome, Refusal, Rules, StartLine};
use rquickjs::convert::List;
use rquickjs::prelude::Func;
use rquickjs::{Array, Ctx, IntoJs, Object, Result, Value};

use crate::convert::{Bytes, Text};

/// Node reads the bytes of a head as Latin-1.
struct Latin1<'a>(&'a [u8]);

impl<'js> IntoJs<'js> for Latin1<'_> {
    fn into_js(self, ctx: &Ctx<'js>) -> Result<Value<'js>> {
        match std::str::from_utf8(self.0) {
            Ok(text) if text.is_ascii() => text.into_js(ctx),
            _ => self.0.iter().copied().map(char::from).collect::<String>().into_js(ctx),
        }
    }
}

fn flatten<'js>(ctx: &Ctx<'js>, fields: &[Header<'_>]) -> Result<Array<'js>> {
    let flat = Array::new(ctx.clone())?;
    for (index, field) in fields.iter().enumerate() {
        flat.set(2 * index, field.name)?;
        flat.set(2 * index + 1, Latin1(field.value))?;
    }
    Ok(flat)
}

/// `undefined` asks for more bytes, and a refusal is the string "CODE reason".
fn answer<'js, T>(
    ctx: &Ctx<'js>,
    outcome: Outcome<T>,
    found: impl FnOnce(T) -> Result<Value<'js>>,
) -> Result<Value<'js>> {
    match outcome {
        Ok(Some(parsed)) => found(parsed),
        Ok(None) => Ok(Value::new_undefined(ctx.clone())),
        Err(Refusal(code, reason)) => format!("{code} {reason}").into_js(ctx),
    }
}

fn head_to_js<'js>(ctx: &Ctx<'js>, head: Head<'_>) -> Result<Value<'js>> {
    let (first, second) = match head.start {
        StartLine::Request { method, target } => (method.into_js(ctx)?, Latin1(target.as_bytes())),
        StartLine::Response { status, reason } => (status.into_js(ctx)?, Latin1(reason)),
    };
    let framing = head.framing;
    let body = match framing.body {
        Body::Sized(length) => length as f64,
        Body::Chunked => -1.0,
        Body::UntilClose => f64::INFINITY,
    };
    let flags = [head.minor_version > 0, framing.keep_alive, framing.upgrade, framing.has_host, framing.has_expect];
    let flags = flags.into_iter().rev().fold(0, |bits, flag| bits << 1 | u32::from(flag));
    List((head.length, first, second, flatten(ctx, &head.fields)?, body, flags)).into_js(ctx)
}

fn from(input: &[u8], offset: usize) -> &[u8] {
    input.get(offset..).unwrap_or_default()
}

fn parse_head<'js>(
    ctx: Ctx<'js>,
    input: Bytes<'js>,
    offset: usize,
    is_request: bool,
    max_size: f64,
    lenient: bool,
) -> Result<Value<'js>> {
    let parse = if is_request { nodecell_http::request_head } else { nodecell_http::response_head };
    let outcome = parse(from(input.as_slice(), offset), Rules { max_size: max_size as usize, lenient });
    answer(&ctx, outcome, |head| head_to_js(&ctx, head))
}

fn parse_chunk_line<'js>(ctx: Ctx<'js>, input: Bytes<'js>, offset: usize) -> Result<Value<'js>> {
    let outcome = nodecell_http::chunk_line(from(input.as_slice(), offset));
    answer(&ctx, outcome, |(length, size)| List((length, size as f64)).into_js(&ctx))
}

fn parse_trailers<'js>(
    ctx: Ctx<'js>,
    input: Bytes<'js>,
    offset: usize,
    max_size: f64,
    lenient: bool,
) -> Result<Value<'js>> {
    let outcome =
        nodecell_http::trailers(from(input.as_slice(), offset), Rules { max_size: max_size as usize, lenient });
    answer(&ctx, outcome, |(length, fields)| List((length, flatten(&ctx, &fields)?)).into_js(&ctx))
}

/// 0 for ASCII, 1 for Latin-1, 2 for what a field's value cannot hold.
fn classify_value(value: Text<'_>) -> u8 {
    let class = |character: char| match character {
        '\t' | ' '..='~' => 0,
        '\u{80}'..='\u{ff}' => 1,
        _ => 2,
    };
    value.to_str().chars().map(class).max().unwrap_or(0)
}

/// Applies a WebSocket frame's mask, in place.
fn mask(mut payload: Bytes<'_>, key: u32) {
    for (byte, key) in payload.as_mut_slice().iter_mut().zip(key.to_be_bytes().into_iter().cycle()) {
        *byte ^= key;
    }
}

pub fn register(binding: &Object<'_>) -> Result<()> {
    binding.set("METHODS", nodecell_http::METHODS.to_vec())?;
    binding.set("parseHead", Func::from(parse_head))?;
    binding.set("parseChunkLine", Func::from(parse_chunk_line))?;
    binding.set("parseTrailers", Func::from(parse_trailers))?;
    binding.set("classifyValue", Func::from(classify_value))?;
    binding.set("mask", Func::from(mask))
}
