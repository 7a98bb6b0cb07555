//! Authenticated ciphers. Node gives out the text of GCM and ChaCha20-Poly1305 piece by piece, before the tag is
//! known, which the one-shot AEAD crates cannot do: so those two join the stream ciphers and MACs of those crates.

use aes::cipher::{Block, InnerIvInit, KeyInit, KeyIvInit, StreamCipher, consts};
use ccm::AeadInOut;
use chacha20::ChaCha20;
use ghash::GHash;
use ghash::universal_hash::UniversalHash;
use poly1305::Poly1305;

use crate::block::Aes;
use crate::cipher::{Cipher, xor};

const BLOCK: usize = 16;

/// Encrypt-then-MAC over the associated data, the text and their lengths, each padded to whole blocks.
struct Authenticated<Stream, Mac> {
    stream: Stream,
    mac: Mac,
    encrypts: bool,
    unhashed: Vec<u8>,
    lengths: [u64; 2],
    encode_length: fn(u64) -> [u8; 8],
    mask: [u8; BLOCK],
}

impl<Stream, Mac: UniversalHash> Authenticated<Stream, Mac> {
    fn absorb(&mut self, data: &[u8]) {
        self.unhashed.extend_from_slice(data);
        let whole = self.unhashed.len() / BLOCK * BLOCK;
        self.mac.update_padded(&self.unhashed[..whole]);
        self.unhashed.drain(..whole);
    }

    fn pad(&mut self) {
        self.mac.update_padded(&std::mem::take(&mut self.unhashed));
    }
}

impl<Stream: StreamCipher, Mac: UniversalHash + Clone> Cipher for Authenticated<Stream, Mac> {
    fn authenticate(&mut self, data: &[u8]) {
        self.lengths[0] += data.len() as u64;
        self.absorb(data);
    }

    fn process(&mut self, data: &mut [u8]) -> Option<()> {
        if self.lengths[1] == 0 && !data.is_empty() {
            self.pad();
        }
        self.lengths[1] += data.len() as u64;
        // Beyond this, GCM's counter would come round again.
        if self.lengths[1] > (1 << 36) - 32 {
            return None;
        }
        if self.encrypts {
            self.stream.try_apply_keystream(data).ok()?;
        }
        self.absorb(data);
        if self.encrypts { Some(()) } else { self.stream.try_apply_keystream(data).ok() }
    }

    fn tag(&mut self) -> Vec<u8> {
        self.pad();
        let mut mac = self.mac.clone();
        mac.update_padded(self.lengths.map(self.encode_length).as_flattened());
        let mut tag = mac.finalize().to_vec();
        xor(&mut tag, &self.mask);
        tag
    }
}

pub fn gcm(aes: Aes, iv: &[u8], encrypts: bool) -> Option<Box<dyn Cipher>> {
    let mut hash_key = [Block::<Aes>::default()];
    aes.seal(&mut hash_key);
    let mac = GHash::new_from_slice(&hash_key[0]).ok()?;
    let first = if iv.len() == 12 {
        [iv, &[0, 0, 0, 1]].concat()
    } else {
        let mut hash = mac.clone();
        hash.update_padded(iv);
        hash.update_padded(&(iv.len() as u128 * 8).to_be_bytes());
        hash.finalize().to_vec()
    };
    let mut stream = ctr::Ctr32BE::from_core(ctr::CtrCore::inner_iv_slice_init(aes, &first).ok()?);
    let mut mask = [0; BLOCK];
    stream.apply_keystream(&mut mask);
    let encode_length = |bytes: u64| (bytes * 8).to_be_bytes();
    Some(Box::new(Authenticated { stream, mac, encrypts, unhashed: Vec::new(), lengths: [0; 2], encode_length, mask }))
}

pub fn chacha20_poly1305(key: &[u8], nonce: &[u8], encrypts: bool) -> Option<Box<dyn Cipher>> {
    let mut stream = ChaCha20::new_from_slices(key, nonce).ok()?;
    let mut first = [0; 64];
    stream.apply_keystream(&mut first);
    let mac = Poly1305::new_from_slice(&first[..32]).ok()?;
    let encode_length = u64::to_le_bytes;
    Some(Box::new(Authenticated {
        stream,
        mac,
        encrypts,
        unhashed: Vec::new(),
        lengths: [0; 2],
        encode_length,
        mask: [0; BLOCK],
    }))
}

struct Ccm {
    aes: Aes,
    nonce: Vec<u8>,
    tag_length: usize,
    encrypts: bool,
    associated: Vec<u8>,
}

pub fn ccm(aes: Aes, nonce: &[u8], tag_length: usize, encrypts: bool) -> Option<Box<dyn Cipher>> {
    Some(Box::new(Ccm { aes, nonce: nonce.to_vec(), tag_length, encrypts, associated: Vec::new() }))
}

/// Evaluates `$body` with `$size` as the type-level number, among those listed, that `$length` equals.
macro_rules! with_size {
    ($length:expr, [$($known:ident)*], $size:ident => $body:expr) => {
        match $length {
            $(length if length == <consts::$known as aes::cipher::typenum::Unsigned>::USIZE => {
                type $size = consts::$known;
                $body
            })*
            _ => None,
        }
    };
}

impl Ccm {
    fn run<Mode: AeadInOut>(&self, mode: Mode, text: &mut [u8], tag: &mut [u8]) -> Option<()> {
        let nonce = self.nonce.as_slice().try_into().ok()?;
        if !self.encrypts {
            return mode.decrypt_inout_detached(nonce, &self.associated, text.into(), (&*tag).try_into().ok()?).ok();
        }
        tag.copy_from_slice(&mode.encrypt_inout_detached(nonce, &self.associated, text.into()).ok()?);
        Some(())
    }
}

impl Cipher for Ccm {
    fn authenticate(&mut self, data: &[u8]) {
        self.associated.extend_from_slice(data);
    }

    fn process(&mut self, data: &mut [u8]) -> Option<()> {
        let (text, tag) = data.split_at_mut(data.len().checked_sub(self.tag_length)?);
        with_size!(tag.len(), [U4 U6 U8 U10 U12 U14 U16], Tag => {
            with_size!(self.nonce.len(), [U7 U8 U9 U10 U11 U12 U13], Nonce => {
                self.run(ccm::Ccm::<&Aes, Tag, Nonce>::from(&self.aes), text, tag)
            })
        })
    }
}
