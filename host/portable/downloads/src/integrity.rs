//! Subresource Integrity.

use base64::prelude::*;
use sha1::Sha1;
use sha2::{Digest, Sha256, Sha384, Sha512};

use crate::Failure;
use crate::exports::nodecell::process::registry::Archive;

type Hasher = fn(&[u8]) -> String;

/// Strongest first.
const ALGORITHMS: [(&str, Hasher); 4] =
    [("sha512-", hash::<Sha512>), ("sha384-", hash::<Sha384>), ("sha256-", hash::<Sha256>), ("sha1-", hash::<Sha1>)];

fn hash<D: Digest>(bytes: &[u8]) -> String {
    BASE64_STANDARD.encode(D::digest(bytes))
}

/// Returns the SHA-512 of `bytes`, if they match the strongest hash that `archive` has.
pub fn check(archive: &Archive, bytes: &[u8]) -> Result<String, Failure> {
    let integrity = archive.integrity.as_deref().unwrap_or_default().trim();
    let listed =
        |prefix| integrity.split_whitespace().filter_map(move |hash| hash.strip_prefix(prefix)?.split('?').next());
    let sha512 = hash::<Sha512>(bytes);
    let matches = match ALGORITHMS.into_iter().find(|(prefix, _)| listed(*prefix).next().is_some()) {
        Some((prefix, hash)) => {
            let found = if prefix == "sha512-" { sha512.clone() } else { hash(bytes) };
            listed(prefix).any(|expected| expected == found)
        }
        None => integrity.is_empty(),
    };
    if !matches {
        let Archive { name, version, .. } = archive;
        let message = format!("{name}@{version} fails its integrity check: wanted {integrity} but got sha512-{sha512}");
        return Err(Failure::new("EINTEGRITY", message));
    }
    Ok(format!("sha512-{sha512}"))
}
