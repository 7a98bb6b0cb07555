//! Symmetric ciphers and key derivation.

use nodecell_crypto::cipher::{self, Chained, Cipher, Counter, KeyWrap, Mode};
use nodecell_crypto::{aead, hash, kdf};
use rquickjs::convert::List;
use rquickjs::prelude::Func;
use rquickjs::{Ctx, Object, Result};

use crate::convert::{Bytes, OwnedBytes};
use crate::native::{Handle, wrap};

type CipherHandle<'js> = Handle<'js, Box<dyn Cipher>>;

/// `size` is CCM's tag length in bytes, or the width of CTR's counter in bits.
fn choose(family: &str, mode: &str, key: &[u8], iv: &[u8], size: u32, encrypts: bool) -> Option<Box<dyn Cipher>> {
    if family == "chacha20" {
        return aead::chacha20_poly1305(key, iv, encrypts);
    }
    let blocks = cipher::blocks(family, key)?;
    let mode = match mode {
        "gcm" => return aead::gcm(blocks, iv, encrypts),
        "ccm" => return aead::ccm(blocks, iv, size as usize, encrypts),
        "ctr" => return Some(Box::new(Counter::new(blocks, iv.try_into().ok()?, size))),
        "wrap" => return Some(Box::new(KeyWrap { blocks, encrypts })),
        "ecb" => Mode::Ecb,
        "cbc" => Mode::Cbc,
        "cfb" => Mode::Cfb,
        "cfb8" => Mode::Cfb8,
        "ofb" => Mode::Ofb,
        _ => return None,
    };
    Some(Box::new(Chained::new(blocks, mode, iv, encrypts)?))
}

fn create<'js>(
    ctx: Ctx<'js>,
    List((family, mode)): List<(String, String)>,
    key: Bytes<'js>,
    iv: Bytes<'js>,
    size: u32,
    encrypts: bool,
) -> Result<Option<CipherHandle<'js>>> {
    choose(&family, &mode, key.as_slice(), iv.as_slice(), size, encrypts).map(|cipher| wrap(&ctx, cipher)).transpose()
}

fn derive(name: String, inputs: Vec<Bytes<'_>>, numbers: Vec<u32>, length: usize) -> Option<OwnedBytes> {
    let inputs: Vec<&[u8]> = inputs.iter().map(Bytes::as_slice).collect();
    let mut key = vec![0; length];
    match (name.as_str(), &inputs[..], &numbers[..]) {
        ("scrypt", &[password, salt], numbers) => kdf::scrypt(password, salt, numbers.try_into().ok()?, &mut key),
        ("argon2", inputs, numbers) => kdf::argon2(inputs.try_into().ok()?, numbers.try_into().ok()?, &mut key),
        (hash, &[password, salt], &[rounds]) => hash::pbkdf2(hash, password, salt, rounds, &mut key),
        _ => None,
    }?;
    Some(OwnedBytes(key))
}

pub fn register(binding: &Object<'_>) -> Result<()> {
    let process = |cipher: CipherHandle, mut data: Bytes| cipher.borrow_mut().0.process(data.as_mut_slice()).is_some();
    let authenticate = |cipher: CipherHandle, data: Bytes| cipher.borrow_mut().0.authenticate(data.as_slice());
    binding.set("create", Func::from(create))?;
    binding.set("process", Func::from(process))?;
    binding.set("authenticate", Func::from(authenticate))?;
    binding.set("tag", Func::from(|cipher: CipherHandle| OwnedBytes(cipher.borrow_mut().0.tag())))?;
    binding.set("derive", Func::from(derive))
}
