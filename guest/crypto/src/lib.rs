//! The algorithms behind `node:crypto`, chosen by name at run time.
//!
//! The generic code of the RustCrypto crates is instantiated here, so the guest stays quick to rebuild.

pub mod aead;
pub mod block;
pub mod cipher;
pub mod curve;
pub mod dsa;
pub mod hash;
pub mod kdf;
pub mod number;
pub mod rsa;

use std::convert::Infallible;

use subtle::ConstantTimeEq;

/// Takes the same time wherever the two differ.
pub fn timing_safe_equal(left: &[u8], right: &[u8]) -> bool {
    left.ct_eq(right).into()
}

/// The caller's source of secure random bytes. It has no state, so a snapshot freezes none.
pub struct Random(pub fn(&mut [u8]));

impl rand_core::TryRng for Random {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        self.try_next_u64().map(|number| number as u32)
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        let mut bytes = [0; 8];
        self.0(&mut bytes);
        Ok(u64::from_le_bytes(bytes))
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        self.0(bytes);
        Ok(())
    }
}

impl rand_core::TryCryptoRng for Random {}
