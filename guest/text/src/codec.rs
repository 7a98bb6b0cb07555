use encoding_rs::mem;
use hex_simd::{AsOut, AsciiCase};

use crate::{OwnedUnits, Units, base64};

/// Buffer's encodings, numbered as `shims/internal/buffer/encodings.ts` numbers them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Encoding {
    Utf8,
    Utf16Le,
    Latin1,
    Ascii,
    Base64,
    Base64Url,
    Hex,
}

use Encoding::*;

impl Encoding {
    pub const ALL: [Encoding; 7] = [Utf8, Utf16Le, Latin1, Ascii, Base64, Base64Url, Hex];

    /// Never fails: what is malformed becomes U+FFFD, and half a UTF-16 unit is dropped.
    pub fn decode(self, bytes: &[u8]) -> OwnedUnits<'_> {
        let owned = |bytes: Vec<u8>| OwnedUnits::Latin1(bytes.into());
        match self {
            Latin1 => OwnedUnits::Latin1(bytes.into()),
            Utf8 | Ascii if mem::is_ascii(bytes) => OwnedUnits::Latin1(bytes.into()),
            Ascii => owned(bytes.iter().map(|byte| byte & 0x7f).collect()),
            Utf8 => {
                let mut units = vec![0; bytes.len() + 1];
                let length = mem::convert_utf8_to_utf16(bytes, &mut units);
                units.truncate(length);
                OwnedUnits::narrowest(units)
            }
            Utf16Le => {
                OwnedUnits::narrowest(bytes.as_chunks().0.iter().map(|&pair| u16::from_le_bytes(pair)).collect())
            }
            Base64 => owned(base64_simd::STANDARD.encode_type(bytes)),
            Base64Url => owned(base64_simd::URL_SAFE_NO_PAD.encode_type(bytes)),
            Hex => owned(hex_simd::encode_type(bytes, AsciiCase::Lower)),
        }
    }

    /// The size of the encoded text. For base64 and hex, that is if all of it is valid.
    pub fn byte_length(self, text: Units<'_>) -> usize {
        match self {
            Utf8 => utf8_length(text),
            Utf16Le => text.len() * 2,
            Latin1 | Ascii => text.len(),
            Base64 | Base64Url => base64::decoded_length(&text.low_bytes()),
            Hex => text.len() / 2,
        }
    }

    /// Writes as much as fits, never part of a character, and returns how many bytes that was.
    pub fn write(self, text: Units<'_>, target: &mut [u8]) -> usize {
        match self {
            Utf8 => write_utf8(text, target).1,
            Utf16Le => write_utf16(text, target),
            Latin1 | Ascii => {
                let length = text.len().min(target.len());
                target[..length].copy_from_slice(&text.low_bytes()[..length]);
                length
            }
            Base64 | Base64Url => base64::decode_leniently(&text.low_bytes(), self == Base64Url, target),
            Hex => write_hex(&text.low_bytes(), target),
        }
    }

    pub fn encode(self, text: Units<'_>) -> Vec<u8> {
        let mut bytes = vec![0; self.byte_length(text)];
        let length = self.write(text, &mut bytes);
        bytes.truncate(length);
        bytes
    }
}

pub fn is_utf8(bytes: &[u8]) -> bool {
    encoding_rs::Encoding::utf8_valid_up_to(bytes) == bytes.len()
}

fn utf8_length(text: Units<'_>) -> usize {
    match text {
        Units::Latin1(units) if mem::is_ascii(units) => units.len(),
        Units::Latin1(units) => units.len() + units.iter().map(|&unit| usize::from(unit >> 7)).sum::<usize>(),
        Units::Utf16(units) => {
            let apart: usize = units.iter().map(|&unit| 1 + usize::from(unit > 0x7f) + usize::from(unit > 0x7ff)).sum();
            // Two surrogates take three bytes each when lone, and four together.
            let starts_pair = |(&high, &low): (&u16, &u16)| (high & 0xfc00 == 0xd800) & (low & 0xfc00 == 0xdc00);
            let pairs: usize = units.iter().zip(units.iter().skip(1)).map(|pair| usize::from(starts_pair(pair))).sum();
            apart - 2 * pairs
        }
    }
}

/// Returns the units read and the bytes written. The rest of `target` is left as it was.
pub fn write_utf8(text: Units<'_>, target: &mut [u8]) -> (usize, usize) {
    match text {
        Units::Latin1(units) => {
            let length = units.len().min(target.len());
            if mem::is_ascii(&units[..length]) {
                target[..length].copy_from_slice(&units[..length]);
                return (length, length);
            }
            mem::convert_latin1_to_utf8_partial(units, target)
        }
        Units::Utf16(units) => mem::convert_utf16_to_utf8_partial(units, target),
    }
}

fn write_utf16(text: Units<'_>, target: &mut [u8]) -> usize {
    let pairs = target.as_chunks_mut().0;
    match text {
        Units::Latin1(units) => pairs.iter_mut().zip(units).for_each(|(pair, &unit)| *pair = [unit, 0]),
        Units::Utf16(units) => pairs.iter_mut().zip(units).for_each(|(pair, unit)| *pair = unit.to_le_bytes()),
    }
    2 * pairs.len().min(text.len())
}

/// Stops at the first pair that is not hexadecimal.
fn write_hex(digits: &[u8], target: &mut [u8]) -> usize {
    let digits = &digits[..2 * target.len().min(digits.len() / 2)];
    let valid = match hex_simd::check(digits) {
        Ok(()) => digits,
        Err(_) => &digits[..digits.iter().take_while(|digit| digit.is_ascii_hexdigit()).count() & !1],
    };
    hex_simd::decode(valid, target.as_out()).map_or(0, |bytes| bytes.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Bytes that favour the edges of UTF-8 and of the surrogate range.
    fn samples() -> impl Iterator<Item = Vec<u8>> {
        const EDGES: [u8; 14] = [0, 0x41, 0x7f, 0x80, 0x9f, 0xa0, 0xbf, 0xc2, 0xd8, 0xdc, 0xe0, 0xed, 0xf0, 0xff];
        let mut seed = 1u32;
        let mut next = move || {
            seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            (seed >> 16) as usize
        };
        (0..3000).map(move |_| (0..next() % 70).map(|_| EDGES[next() % EDGES.len()]).collect())
    }

    #[test]
    fn lossless_encodings_round_trip() {
        for bytes in samples() {
            for encoding in [Latin1, Base64, Base64Url, Hex] {
                assert_eq!(encoding.encode(encoding.decode(&bytes).units()), bytes, "{encoding:?}");
            }
            assert_eq!(Utf16Le.encode(Utf16Le.decode(&bytes).units()), bytes[..bytes.len() & !1]);
        }
    }

    #[test]
    fn utf8_agrees_with_the_standard_library() {
        for bytes in samples() {
            assert_eq!(Utf8.encode(Utf8.decode(&bytes).units()), String::from_utf8_lossy(&bytes).as_bytes());
            let units: Vec<u16> = bytes.as_chunks().0.iter().map(|&pair| u16::from_le_bytes(pair)).collect();
            let expected = String::from_utf16_lossy(&units);
            assert_eq!(Utf8.byte_length(Units::Utf16(&units)), expected.len());
            assert_eq!(Utf8.encode(Units::Utf16(&units)), expected.as_bytes());
        }
    }

    #[test]
    fn a_write_changes_only_the_bytes_that_it_reports() {
        for bytes in samples() {
            for encoding in Encoding::ALL {
                let text = encoding.decode(&bytes);
                let whole = encoding.encode(text.units());
                for room in [bytes.len() / 2, bytes.len() * 4] {
                    let mut target = vec![0x55; room];
                    let written = encoding.write(text.units(), &mut target);
                    assert_eq!(target[..written], whole[..written], "{encoding:?}");
                    assert!(target[written..].iter().all(|&byte| byte == 0x55), "{encoding:?}");
                }
            }
        }
    }
}
