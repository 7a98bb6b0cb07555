//! Large numbers, as big-endian bytes, for Diffie-Hellman and primes.

use crypto_bigint::{BoxedUint, NonZero, Odd};
use crypto_primes::Flavor;

use crate::Random;

/// Empty is zero.
pub(crate) fn from_bytes(bytes: &[u8]) -> BoxedUint {
    if bytes.is_empty() { BoxedUint::zero() } else { BoxedUint::from_be_slice_vartime(bytes) }
}

/// Exactly `length` bytes, which must hold the number.
pub(crate) fn to_bytes(number: &BoxedUint, length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    for (slot, byte) in bytes.iter_mut().rev().zip(number.to_be_bytes().iter().rev()) {
        *slot = *byte;
    }
    bytes
}

/// As long as `modulus`, in a time that does not depend on the exponent's value. `None` for an even modulus.
pub fn power(base: &[u8], exponent: &[u8], modulus: &[u8]) -> Option<Vec<u8>> {
    let odd = Odd::new(from_bytes(modulus)).into_option()?;
    let reduced = from_bytes(base).rem_vartime(&NonZero::new(from_bytes(modulus)).into_option()?);
    Some(to_bytes(&reduced.pow_mod(&from_bytes(exponent), &odd), modulus.len()))
}

fn flavor(safe: bool) -> Flavor {
    if safe { Flavor::Safe } else { Flavor::Any }
}

pub fn is_prime(candidate: &[u8], safe: bool) -> bool {
    crypto_primes::is_prime(flavor(safe), &from_bytes(candidate))
}

/// `None` if there is none that short.
pub fn random_prime(bits: u32, safe: bool, mut random: Random) -> Option<Vec<u8>> {
    (bits >= 2 + u32::from(safe)).then(|| {
        to_bytes(
            &crypto_primes::random_prime::<BoxedUint, _>(&mut random, flavor(safe), bits),
            bits.div_ceil(8) as usize,
        )
    })
}
