//! Symmetric ciphers and key derivation.

use nodecell_crypto::cipher::{self, Cipher};
use nodecell_crypto::{hash, kdf};
use rquickjs::convert::List;
use rquickjs::prelude::Func;
use rquickjs::{Ctx, Object, Result};

use crate::convert::{Bytes, OwnedBytes};
use crate::native::{Handle, wrap};

type CipherHandle<'js> = Handle<'js, Box<dyn Cipher>>;

fn create<'js>(
    ctx: Ctx<'js>,
    List((family, mode)): List<(String, String)>,
    key: Bytes<'js>,
    iv: Bytes<'js>,
    tag_length: usize,
    encrypts: bool,
) -> Result<Option<CipherHandle<'js>>> {
    cipher::named(&family, &mode, key.as_slice(), iv.as_slice(), tag_length, encrypts)
        .map(|cipher| wrap(&ctx, cipher))
        .transpose()
}

fn derive(name: String, inputs: Vec<Bytes<'_>>, numbers: Vec<u32>, length: usize) -> Option<OwnedBytes> {
    let inputs: Vec<&[u8]> = inputs.iter().map(Bytes::as_slice).collect();
    let mut key = vec![0; length];
    match (name.as_str(), &inputs[..], &numbers[..]) {
        ("scrypt", &[password, salt], numbers) => kdf::scrypt(password, salt, numbers.try_into().ok()?, &mut key),
        ("argon2", inputs, numbers) => kdf::argon2(inputs.try_into().ok()?, numbers.try_into().ok()?, &mut key),
        (hash, &[password, salt], &[rounds]) => hash::pbkdf2(hash, password, salt, rounds, &mut key),
        (hash, &[secret, salt, info], []) => hash::hkdf(hash, [secret, salt, info], &mut key),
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
