//! Ciphers and their modes, by name.

use aes::cipher::{
    Block, BlockCipherDecrypt, BlockCipherEncrypt, BlockModeDecrypt, BlockModeEncrypt, InnerIvInit, KeyInit,
    StreamCipher,
};

use crate::aead;
use crate::block::Aes;

/// Encryption or decryption that is under way.
pub trait Cipher {
    /// In place. ECB and CBC take whole blocks, and CCM its whole message, followed by its tag or room for it.
    /// `None` if it is too long, or if CCM finds it forged.
    fn process(&mut self, data: &mut [u8]) -> Option<()>;

    /// Adds associated data, before any is processed.
    fn authenticate(&mut self, _data: &[u8]) {}

    fn tag(&mut self) -> Vec<u8> {
        Vec::new()
    }
}

/// A mode that authenticates nothing.
struct Plain<Step>(Step);

impl<Step: FnMut(&mut [u8])> Cipher for Plain<Step> {
    fn process(&mut self, data: &mut [u8]) -> Option<()> {
        self.0(data);
        Some(())
    }
}

fn plain(step: impl FnMut(&mut [u8]) + 'static) -> Box<dyn Cipher> {
    Box::new(Plain(step))
}

pub(crate) fn xor(data: &mut [u8], with: &[u8]) {
    data.iter_mut().zip(with).for_each(|(byte, other)| *byte ^= other);
}

/// `tag_length` is CCM's.
pub fn named(
    family: &str,
    mode: &str,
    key: &[u8],
    iv: &[u8],
    tag_length: usize,
    encrypts: bool,
) -> Option<Box<dyn Cipher>> {
    match (family, mode) {
        ("chacha20", _) => aead::chacha20_poly1305(key, iv, encrypts),
        ("des", _) if key.len() == 16 => in_blocks(des::TdesEde2::new_from_slice(key).ok()?, mode, iv, encrypts),
        ("des", _) => in_blocks(des::TdesEde3::new_from_slice(key).ok()?, mode, iv, encrypts),
        ("aes", "gcm") => aead::gcm(Aes::new(key)?, iv, encrypts),
        ("aes", "ccm") => aead::ccm(Aes::new(key)?, iv, tag_length, encrypts),
        ("aes", "wrap") => Some(Box::new(KeyWrap { aes: Aes::new(key)?, encrypts })),
        ("aes", "ecb" | "cbc") => in_blocks(Aes::new(key)?, mode, iv, encrypts),
        ("aes", _) => in_bytes(Aes::new(key)?, mode, iv.try_into().ok()?, encrypts),
        _ => None,
    }
}

fn in_blocks<C>(cipher: C, mode: &str, iv: &[u8], encrypts: bool) -> Option<Box<dyn Cipher>>
where
    C: BlockCipherEncrypt + BlockCipherDecrypt + 'static,
{
    Some(match (mode, encrypts) {
        ("ecb", true) => plain(move |data| cipher.encrypt_blocks(Block::<C>::slice_as_chunks_mut(data).0)),
        ("ecb", false) => plain(move |data| cipher.decrypt_blocks(Block::<C>::slice_as_chunks_mut(data).0)),
        ("cbc", true) => {
            let mut mode = cbc::Encryptor::inner_iv_slice_init(cipher, iv).ok()?;
            plain(move |data| mode.encrypt_blocks(Block::<C>::slice_as_chunks_mut(data).0))
        }
        ("cbc", false) => {
            let mut mode = cbc::Decryptor::inner_iv_slice_init(cipher, iv).ok()?;
            plain(move |data| mode.decrypt_blocks(Block::<C>::slice_as_chunks_mut(data).0))
        }
        _ => return None,
    })
}

fn in_bytes(aes: Aes, mode: &str, iv: &Block<Aes>, encrypts: bool) -> Option<Box<dyn Cipher>> {
    macro_rules! running {
        ($start:expr, $step:ident) => {{
            let mut mode = $start;
            plain(move |data| mode.$step(data))
        }};
    }
    Some(match (mode, encrypts) {
        ("ctr", _) => running!(ctr::Ctr128BE::from_core(ctr::CtrCore::inner_iv_init(aes, iv)), apply_keystream),
        ("ofb", _) => running!(ofb::Ofb::from_core(ofb::OfbCore::inner_iv_init(aes, iv)), apply_keystream),
        ("cfb", true) => running!(cfb_mode::BufEncryptor::inner_iv_init(aes, iv), encrypt),
        ("cfb", false) => running!(cfb_mode::BufDecryptor::inner_iv_init(aes, iv), decrypt),
        ("cfb8", true) => running!(cfb8::Encryptor::inner_iv_init(aes, iv), encrypt),
        ("cfb8", false) => running!(cfb8::Decryptor::inner_iv_init(aes, iv), decrypt),
        _ => return None,
    })
}

/// AES key wrap (RFC 3394), in place, on an 8-byte check value that the key follows.
/// Node lets the caller choose that value, which the `aes-kw` crate fixes.
struct KeyWrap {
    aes: Aes,
    encrypts: bool,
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
                self.aes.seal(Block::<Aes>::slice_as_chunks_mut(&mut block).0);
                xor(&mut block, &number);
            } else {
                xor(&mut block, &number);
                self.aes.open(Block::<Aes>::slice_as_chunks_mut(&mut block).0);
            }
            check.copy_from_slice(&block[..8]);
            part.copy_from_slice(&block[8..]);
        }
        Some(())
    }
}
