//! Hashes, and HMAC over them.

use digest::{ExtendableOutput, FixedOutput, KeyInit, Update};
use hmac::{Hmac, SimpleHmac};

/// A hash or HMAC that is under way.
pub trait Hasher {
    fn update(&mut self, bytes: &[u8]);
    /// The digest so far. More can be added afterwards.
    fn digest(&self) -> Vec<u8>;
    fn fork(&self) -> Box<dyn Hasher>;

    /// Only SHAKE gives a digest of any length.
    fn digest_of_length(&self, length: usize) -> Option<Vec<u8>> {
        Some(self.digest()).filter(|digest| digest.len() == length)
    }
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

/// SHAKE, with the length of its usual digest.
#[derive(Clone)]
struct Extendable<T>(T, usize);

impl<T: Update + ExtendableOutput + Clone + 'static> Hasher for Extendable<T> {
    fn update(&mut self, bytes: &[u8]) {
        Update::update(&mut self.0, bytes);
    }

    fn digest(&self) -> Vec<u8> {
        self.digest_of_length(self.1).unwrap_or_default()
    }

    fn fork(&self) -> Box<dyn Hasher> {
        Box::new(self.clone())
    }

    fn digest_of_length(&self, length: usize) -> Option<Vec<u8>> {
        let mut digest = vec![0; length];
        self.0.clone().finalize_xof_into(&mut digest);
        Some(digest)
    }
}

macro_rules! algorithms {
    ($($name:literal => $hash:ty,)*) => {
        pub const NAMES: &[&str] = &[$($name,)* "shake128", "shake256"];

        /// With a key, an HMAC. `name` is one of [`NAMES`].
        pub fn hasher(name: &str, key: Option<&[u8]>) -> Option<Box<dyn Hasher>> {
            Some(match (name, key) {
                $(($name, None) => Box::new(<$hash>::default()),
                ($name, Some(key)) => Box::new(SimpleHmac::<$hash>::new_from_slice(key).ok()?),)*
                ("shake128", None) => Box::new(Extendable(shake::Shake128::default(), 16)),
                ("shake256", None) => Box::new(Extendable(shake::Shake256::default(), 32)),
                _ => return None,
            })
        }

        /// Fills `key`. `None` for a hash that has no HMAC, or too long a key.
        pub fn hkdf(name: &str, [secret, salt, info]: [&[u8]; 3], key: &mut [u8]) -> Option<()> {
            match name {
                $($name => hkdf::SimpleHkdf::<$hash>::new(Some(salt), secret).expand(info, key).ok(),)*
                _ => None,
            }
        }

        /// Fills `key`. `None` for a hash that has no HMAC.
        pub fn pbkdf2(name: &str, password: &[u8], salt: &[u8], rounds: u32, key: &mut [u8]) -> Option<()> {
            // The commonest get an HMAC that hashes its padded key once, which halves the work.
            match name {
                "sha1" => pbkdf2::pbkdf2::<Hmac<sha1::Sha1>>(password, salt, rounds, key).ok(),
                "sha256" => pbkdf2::pbkdf2::<Hmac<sha2::Sha256>>(password, salt, rounds, key).ok(),
                "sha512" => pbkdf2::pbkdf2::<Hmac<sha2::Sha512>>(password, salt, rounds, key).ok(),
                $(other if other == $name => pbkdf2::pbkdf2::<SimpleHmac<$hash>>(password, salt, rounds, key).ok(),)*
                _ => None,
            }
        }
    };
}

algorithms! {
    "blake2b512" => blake2::Blake2b512,
    "blake2s256" => blake2::Blake2s256,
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
