//! Authenticated ciphers. Node gives out their text piece by piece, before the tag is known, which the
//! one-shot AEAD crates cannot do: so these join the stream ciphers and MACs that those are made of.

use chacha20::ChaCha20;
use chacha20::cipher::{KeyInit, KeyIvInit, StreamCipher};
use ghash::GHash;
use ghash::universal_hash::UniversalHash;
use poly1305::Poly1305;

use crate::cipher::{Blocks, Cipher, Counter, xor};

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

impl<Stream: Cipher, Mac: UniversalHash + Clone> Cipher for Authenticated<Stream, Mac> {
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
            self.stream.process(data)?;
        }
        self.absorb(data);
        if self.encrypts { Some(()) } else { self.stream.process(data) }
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

pub fn gcm(blocks: Box<dyn Blocks>, iv: &[u8], encrypts: bool) -> Option<Box<dyn Cipher>> {
    let mut hash_key = [0; BLOCK];
    blocks.encrypt(&mut hash_key);
    let mac = GHash::new_from_slice(&hash_key).ok()?;
    let first = if iv.len() == 12 {
        [iv, &[0, 0, 0, 1]].concat()
    } else {
        let mut hash = mac.clone();
        hash.update_padded(iv);
        hash.update_padded(&(iv.len() as u128 * 8).to_be_bytes());
        hash.finalize().to_vec()
    };
    let mut stream = Counter::new(blocks, first.try_into().ok()?, 32);
    let mut mask = [0; BLOCK];
    stream.process(&mut mask)?;
    let encode_length = |bytes: u64| (bytes * 8).to_be_bytes();
    Some(Box::new(Authenticated { stream, mac, encrypts, unhashed: Vec::new(), lengths: [0; 2], encode_length, mask }))
}

impl Cipher for ChaCha20 {
    fn process(&mut self, data: &mut [u8]) -> Option<()> {
        self.try_apply_keystream(data).ok()
    }
}

pub fn chacha20_poly1305(key: &[u8], nonce: &[u8], encrypts: bool) -> Option<Box<dyn Cipher>> {
    let mut stream = ChaCha20::new_from_slices(key, nonce).ok()?;
    let mut first = [0; 64];
    stream.process(&mut first)?;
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

/// CCM (RFC 3610), whose MAC starts with the length of the whole message.
struct Ccm {
    stream: Counter,
    nonce: Vec<u8>,
    tag_length: usize,
    encrypts: bool,
    associated: Vec<u8>,
    tag: Vec<u8>,
}

pub fn ccm(blocks: Box<dyn Blocks>, nonce: &[u8], tag_length: usize, encrypts: bool) -> Option<Box<dyn Cipher>> {
    if !(7..=13).contains(&nonce.len()) || !(4..=16).contains(&tag_length) {
        return None;
    }
    let mut first = [0; BLOCK];
    first[0] = 14 - nonce.len() as u8;
    first[1..][..nonce.len()].copy_from_slice(nonce);
    let stream = Counter::new(blocks, first, 64);
    Some(Box::new(Ccm { stream, nonce: nonce.to_vec(), tag_length, encrypts, associated: Vec::new(), tag: Vec::new() }))
}

impl Ccm {
    fn mac(&self, message: &[u8]) -> Option<[u8; BLOCK]> {
        let length = (message.len() as u64).to_be_bytes();
        let (excess, length) = length.split_at(self.nonce.len() - 7);
        if excess.iter().any(|&byte| byte != 0) {
            return None;
        }
        let flags = u8::from(!self.associated.is_empty()) << 6
            | (self.tag_length as u8 / 2 - 1) << 3
            | (length.len() as u8 - 1);
        let mut header = [&[flags], &self.nonce[..], length].concat();
        match self.associated.len() as u32 {
            0 => {}
            short @ ..0xff00 => header.extend((short as u16).to_be_bytes()),
            long => header.extend([0xff, 0xfe].into_iter().chain(long.to_be_bytes())),
        }
        header.extend(&self.associated);
        let mut state = [0; BLOCK];
        for block in header.chunks(BLOCK).chain(message.chunks(BLOCK)) {
            xor(&mut state, block);
            self.stream.blocks.encrypt(&mut state);
        }
        Some(state)
    }
}

impl Cipher for Ccm {
    fn authenticate(&mut self, data: &[u8]) {
        self.associated.extend_from_slice(data);
    }

    fn process(&mut self, data: &mut [u8]) -> Option<()> {
        let mut tag = [0; BLOCK];
        self.stream.process(&mut tag)?;
        if !self.encrypts {
            self.stream.process(data)?;
        }
        xor(&mut tag, &self.mac(data)?);
        self.tag = tag.to_vec();
        if self.encrypts { self.stream.process(data) } else { Some(()) }
    }

    fn tag(&mut self) -> Vec<u8> {
        self.tag.clone()
    }
}
