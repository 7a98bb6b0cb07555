//! Hashes, and HMAC over them.

use digest::{FixedOutput, KeyInit, Update};
use hmac::SimpleHmac;

/// A hash or HMAC that is under way.
pub trait Hasher {
    fn update(&mut self, bytes: &[u8]);
    /// The digest so far. More can be added afterwards.
    fn digest(&self) -> Vec<u8>;
    fn fork(&self) -> Box<dyn Hasher>;
}

impl<T: Update + FixedOutput + Clone + 'static> Hasher for T {
    fn update(&mut self, bytes: &[u8]) {
        Update::update(self, bytes);
    }

    fn digest(&self) -> Vec<u8> {
        self.clone().finalize_fixed().to_vec()
    }

    fn fork(&self) -> Box<dyn Hasher> {
        Box::new(self.clone())
    }
}

macro_rules! algorithms {
    ($($name:literal => $hash:ty,)*) => {
        pub const NAMES: &[&str] = &[$($name),*];

        /// With a key, an HMAC. `name` is one of [`NAMES`].
        pub fn hasher(name: &str, key: Option<&[u8]>) -> Option<Box<dyn Hasher>> {
            Some(match (name, key) {
                $(($name, None) => Box::new(<$hash>::default()),
                ($name, Some(key)) => Box::new(SimpleHmac::<$hash>::new_from_slice(key).ok()?),)*
                _ => return None,
            })
        }
    };
}

algorithms! {
    "md5" => md5::Md5,
    "ripemd160" => ripemd::Ripemd160,
    "sha1" => sha1::Sha1,
    "sha224" => sha2::Sha224,
    "sha256" => sha2::Sha256,
    "sha384" => sha2::Sha384,
    "sha512" => sha2::Sha512,
    "sha512-224" => sha2::Sha512_224,
    "sha512-256" => sha2::Sha512_256,
    "sha3-224" => sha3::Sha3_224,
    "sha3-256" => sha3::Sha3_256,
    "sha3-384" => sha3::Sha3_384,
    "sha3-512" => sha3::Sha3_512,
}
