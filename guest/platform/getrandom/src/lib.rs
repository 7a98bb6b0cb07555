//! What ring uses of getrandom 0.2, served by the host.

pub fn getrandom(bytes: &mut [u8]) -> Result<(), std::convert::Infallible> {
    sys::random::fill(bytes);
    Ok(())
}
