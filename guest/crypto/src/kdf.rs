//! Password hashes that cost memory. Each fills `key`, or gives `None` for parameters that it refuses.

use argon2::{Algorithm, Argon2, AssociatedData, ParamsBuilder, Version};

pub fn scrypt(password: &[u8], salt: &[u8], [log_cost, block_size, lanes]: [u32; 3], key: &mut [u8]) -> Option<()> {
    let parameters = scrypt::Params::new(log_cost.try_into().ok()?, block_size, lanes).ok()?;
    scrypt::scrypt(password, salt, &parameters, key).ok()
}

/// `variant` is 0 for Argon2d, 1 for Argon2i and 2 for Argon2id. `memory` is in KiB.
pub fn argon2(
    [message, nonce, secret, data]: [&[u8]; 4],
    [variant, memory, passes, lanes]: [u32; 4],
    key: &mut [u8],
) -> Option<()> {
    let algorithm = *[Algorithm::Argon2d, Algorithm::Argon2i, Algorithm::Argon2id].get(variant as usize)?;
    let mut builder = ParamsBuilder::new();
    builder.m_cost(memory).t_cost(passes).p_cost(lanes).data(AssociatedData::new(data).ok()?);
    let hasher = Argon2::new_with_secret(secret, algorithm, Version::V0x13, builder.build().ok()?).ok()?;
    hasher.hash_password_into(message, nonce, key).ok()
}
