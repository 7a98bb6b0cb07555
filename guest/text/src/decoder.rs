//! The streaming decoder behind `TextDecoder`.

use encoding_rs::{DecoderResult, Encoding};

use crate::OwnedUnits;

/// The name of the encoding that a WHATWG label stands for.
pub fn encoding_for_label(label: &str) -> Option<String> {
    Encoding::for_label_no_replacement(label.as_bytes()).map(|encoding| encoding.name().to_ascii_lowercase())
}

pub struct Decoder {
    inner: encoding_rs::Decoder,
    is_fatal: bool,
    keeps_bom: bool,
}

fn start(encoding: &'static Encoding, keeps_bom: bool) -> encoding_rs::Decoder {
    if keeps_bom { encoding.new_decoder_without_bom_handling() } else { encoding.new_decoder_with_bom_removal() }
}

impl Decoder {
    pub fn new(label: &str, is_fatal: bool, keeps_bom: bool) -> Option<Self> {
        let encoding = Encoding::for_label_no_replacement(label.as_bytes())?;
        Some(Decoder { inner: start(encoding, keeps_bom), is_fatal, keeps_bom })
    }

    /// `None` if the decoder is fatal and the bytes are malformed. That, or `is_last`, ends the stream.
    pub fn decode(&mut self, bytes: &[u8], is_last: bool) -> Option<OwnedUnits<'static>> {
        let mut units = vec![0; self.inner.max_utf16_buffer_length(bytes.len())?];
        let written = if self.is_fatal {
            let (result, _, written) = self.inner.decode_to_utf16_without_replacement(bytes, &mut units, is_last);
            (result == DecoderResult::InputEmpty).then_some(written)
        } else {
            Some(self.inner.decode_to_utf16(bytes, &mut units, is_last).2)
        };
        if is_last || written.is_none() {
            self.inner = start(self.inner.encoding(), self.keeps_bom);
        }
        units.truncate(written?);
        Some(OwnedUnits::narrowest(units))
    }
}
