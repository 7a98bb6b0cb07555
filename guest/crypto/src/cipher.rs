//! Block ciphers and their plain modes. The modes take the cipher as a trait object, so that each is
//! compiled once and not once for every key size.

use aes::cipher::{Block, BlockCipherDecrypt, BlockCipherEncrypt, KeyInit};

/// Encryption or decryption that is under way.
pub trait Cipher {
    /// In place. ECB and CBC take whole blocks, and CCM its whole message. `None` if it is too long.
    fn process(&mut self, data: &mut [u8]) -> Option<()>;

    /// Adds associated data, before any is processed.
    fn authenticate(&mut self, _data: &[u8]) {}

    fn tag(&mut self) -> Vec<u8> {
        Vec::new()
    }
}

pub trait Blocks {
    fn size(&self) -> usize;
    fn encrypt(&self, data: &mut [u8]);
    fn decrypt(&self, data: &mut [u8]);
}

impl<C: BlockCipherEncrypt + BlockCipherDecrypt> Blocks for C {
    fn size(&self) -> usize {
        C::block_size()
    }

    fn encrypt(&self, data: &mut [u8]) {
        self.encrypt_blocks(Block::<C>::slice_as_chunks_mut(data).0);
    }

    fn decrypt(&self, data: &mut [u8]) {
        self.decrypt_blocks(Block::<C>::slice_as_chunks_mut(data).0);
    }
}

pub fn blocks(family: &str, key: &[u8]) -> Option<Box<dyn Blocks>> {
    Some(match (family, key.len()) {
        ("aes", 16) => Box::new(aes::Aes128::new_from_slice(key).ok()?),
        ("aes", 24) => Box::new(aes::Aes192::new_from_slice(key).ok()?),
        ("aes", 32) => Box::new(aes::Aes256::new_from_slice(key).ok()?),
        ("des", 16) => Box::new(des::TdesEde2::new_from_slice(key).ok()?),
        ("des", 24) => Box::new(des::TdesEde3::new_from_slice(key).ok()?),
        _ => return None,
    })
}

pub(crate) fn xor(data: &mut [u8], with: &[u8]) {
    data.iter_mut().zip(with).for_each(|(byte, other)| *byte ^= other);
}

/// The counter mode of a 16-byte cipher, in which only the low `bits` count.
pub struct Counter {
    pub(crate) blocks: Box<dyn Blocks>,
    next: u128,
    mask: u128,
    /// Several blocks are made at a time, which bit-sliced AES does for the price of one.
    stream: [u8; 128],
    used: usize,
}

impl Counter {
    pub fn new(blocks: Box<dyn Blocks>, first: [u8; 16], bits: u32) -> Counter {
        Counter {
            blocks,
            next: u128::from_be_bytes(first),
            mask: u128::MAX >> (128 - bits.clamp(1, 128)),
            stream: [0; 128],
            used: 128,
        }
    }
}

impl Cipher for Counter {
    fn process(&mut self, mut data: &mut [u8]) -> Option<()> {
        while !data.is_empty() {
            if self.used == self.stream.len() {
                for block in self.stream.chunks_exact_mut(16) {
                    block.copy_from_slice(&self.next.to_be_bytes());
                    self.next = (self.next & !self.mask) | (self.next.wrapping_add(1) & self.mask);
                }
                self.blocks.encrypt(&mut self.stream);
                self.used = 0;
            }
            let (now, later) = data.split_at_mut(data.len().min(self.stream.len() - self.used));
            xor(now, &self.stream[self.used..]);
            self.used += now.len();
            data = later;
        }
        Some(())
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Ecb,
    Cbc,
    Cfb,
    Cfb8,
    Ofb,
}

pub struct Chained {
    blocks: Box<dyn Blocks>,
    mode: Mode,
    encrypts: bool,
    register: Vec<u8>,
    /// How many bytes of the register CFB or OFB has used.
    used: usize,
}

impl Chained {
    pub fn new(blocks: Box<dyn Blocks>, mode: Mode, iv: &[u8], encrypts: bool) -> Option<Chained> {
        (mode == Mode::Ecb || iv.len() == blocks.size()).then(|| Chained {
            blocks,
            mode,
            encrypts,
            register: iv.to_vec(),
            used: 0,
        })
    }

    fn feed_back(&mut self, byte: &mut u8) {
        let input = *byte;
        if self.mode == Mode::Cfb8 {
            let mut stream = self.register.clone();
            self.blocks.encrypt(&mut stream);
            *byte ^= stream[0];
            self.register.remove(0);
            return self.register.push(if self.encrypts { *byte } else { input });
        }
        if self.used == 0 {
            self.blocks.encrypt(&mut self.register);
        }
        *byte ^= self.register[self.used];
        if self.mode == Mode::Cfb {
            self.register[self.used] = if self.encrypts { *byte } else { input };
        }
        self.used = (self.used + 1) % self.register.len();
    }
}

impl Cipher for Chained {
    fn process(&mut self, data: &mut [u8]) -> Option<()> {
        match (self.mode, self.encrypts) {
            (Mode::Ecb, true) => self.blocks.encrypt(data),
            (Mode::Ecb, false) => self.blocks.decrypt(data),
            (Mode::Cbc, true) => {
                for block in data.chunks_exact_mut(self.register.len()) {
                    xor(block, &self.register);
                    self.blocks.encrypt(block);
                    self.register.copy_from_slice(block);
                }
            }
            (Mode::Cbc, false) => {
                let mut sealed = [&self.register, &*data].concat();
                self.blocks.decrypt(data);
                xor(data, &sealed);
                self.register = sealed.split_off(data.len());
            }
            _ => data.iter_mut().for_each(|byte| self.feed_back(byte)),
        }
        Some(())
    }
}

/// AES key wrap (RFC 3394), in place, on an 8-byte check value that the key follows.
pub struct KeyWrap {
    pub blocks: Box<dyn Blocks>,
    pub encrypts: bool,
}

impl Cipher for KeyWrap {
    fn process(&mut self, data: &mut [u8]) -> Option<()> {
        let (check, key) = data.split_at_mut_checked(8)?;
        let count = key.len() / 8;
        for turn in 0..6 * count {
            let step = if self.encrypts { turn } else { 6 * count - 1 - turn };
            let (part, number) = (&mut key[step % count * 8..][..8], (step as u64 + 1).to_be_bytes());
            let mut block = [&*check, &*part].concat();
            if self.encrypts {
                self.blocks.encrypt(&mut block);
                xor(&mut block, &number);
            } else {
                xor(&mut block, &number);
                self.blocks.decrypt(&mut block);
            }
            check.copy_from_slice(&block[..8]);
            part.copy_from_slice(&block[8..]);
        }
        Some(())
    }
}
