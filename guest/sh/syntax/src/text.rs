//! Shell values are arbitrary bytes, held in a `String`.
//!
//! A byte that is not part of valid UTF-8 is stored as one of the last 128 code points of Unicode's
//! private use planes. Those code points are themselves stored byte by byte, so nothing is lost.

use std::borrow::Cow;

const RAW_BASE: u32 = 0x10_FF00;
/// The first byte of every stand-in, which ordinary text all but never holds.
const RAW_LEAD: u8 = 0xF4;

fn raw_byte(c: char) -> Option<u8> {
    (c as u32 >= RAW_BASE + 0x80).then_some(c as u32 as u8)
}

fn stand_in(byte: u8) -> char {
    char::from_u32(RAW_BASE + u32::from(byte)).unwrap_or(char::REPLACEMENT_CHARACTER)
}

pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    if !bytes.contains(&RAW_LEAD)
        && let Ok(text) = str::from_utf8(bytes)
    {
        return Cow::Borrowed(text);
    }
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for c in chunk.valid().chars() {
            match raw_byte(c) {
                Some(_) => text.extend(c.encode_utf8(&mut [0; 4]).bytes().map(stand_in)),
                None => text.push(c),
            }
        }
        text.extend(chunk.invalid().iter().copied().map(stand_in));
    }
    Cow::Owned(text)
}

pub fn encode(text: &str) -> Cow<'_, [u8]> {
    if !text.as_bytes().contains(&RAW_LEAD) {
        return Cow::Borrowed(text.as_bytes());
    }
    let mut bytes = Vec::with_capacity(text.len());
    for c in text.chars() {
        match raw_byte(c) {
            Some(byte) => bytes.push(byte),
            None => bytes.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes()),
        }
    }
    Cow::Owned(bytes)
}

/// For arguments and the environment, which the kernel takes only as UTF-8.
pub fn to_unicode(text: &str) -> String {
    String::from_utf8_lossy(&encode(text)).into_owned()
}

/// A script's text without the byte order mark and line ends that Windows editors give it.
pub fn script(bytes: &[u8]) -> String {
    let text = decode(bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes));
    match text.split_once('\n') {
        Some((first, _)) if first.ends_with('\r') => text.replace("\r\n", "\n"),
        _ => text.into_owned(),
    }
}

/// The length of the variable name that `text` starts with.
pub fn name_length(text: &str) -> usize {
    if text.starts_with(|c: char| c.is_ascii_digit()) {
        return 0;
    }
    text.bytes().take_while(|b| b.is_ascii_alphanumeric() || *b == b'_').count()
}

pub fn is_name(text: &str) -> bool {
    !text.is_empty() && name_length(text) == text.len()
}

pub fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|b| b.is_ascii_digit())
}

/// `text` in single quotes, as the shell reads it back.
pub fn quote(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

pub fn quote_if_needed(text: &str) -> Cow<'_, str> {
    let plain = |c: char| c.is_alphanumeric() || "%+,-./:=@_".contains(c);
    if !text.is_empty() && text.chars().all(plain) { Cow::Borrowed(text) } else { Cow::Owned(quote(text)) }
}
