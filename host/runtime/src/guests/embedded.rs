//! Guests that are part of the executable.

use std::borrow::Cow;
use std::io;

use wasmtime::Engine;
use wasmtime::component::Component;

use super::cache;

pub(crate) struct Source {
    pub name: &'static str,
    pub manifest: &'static str,
    code: &'static [u8],
}

macro_rules! embed {
    ($name:literal) => {
        Source {
            name: $name,
            manifest: include_str!(concat!(env!("NODECELL_GUESTS"), "/", $name, ".manifest")),
            code: include_bytes!(concat!(env!("NODECELL_GUESTS"), "/", $name, ".cwasm")),
        }
    };
}

pub(crate) fn all() -> wasmtime::Result<Vec<Source>> {
    Ok(vec![embed!("node"), embed!("sh"), embed!("npm")])
}

impl Source {
    /// wasmtime shares a guest's code and snapshot between host processes only if they come from a
    /// file of their own, so that is tried first. Without one, it copies them.
    pub fn map(&self, engine: &Engine) -> wasmtime::Result<Component> {
        let hash = self.manifest.lines().next().unwrap_or_default();
        let file = cache::cache_directory().and_then(|folder| cache::store(&folder, hash, self.code).ok());
        // SAFETY: `store` has checked that this user's file is the unchanged copy of `code`.
        let mapped = file.and_then(|file| unsafe { Component::deserialize_file(engine, file) }.ok());
        // SAFETY: `code` is what the build's wasmtime serialized.
        mapped.map_or_else(|| unsafe { Component::deserialize(engine, self.code) }, Ok)
    }
}

/// One of the built files that are exported.
pub(crate) fn exported(name: &str) -> io::Result<Cow<'static, [u8]>> {
    macro_rules! one_of {
        ($($name:literal)*) => {
            match name {
                $($name => Ok(Cow::Borrowed(include_bytes!(concat!(env!("NODECELL_GUESTS"), "/", $name)))),)*
                _ => Err(io::ErrorKind::NotFound.into()),
            }
        };
    }
    one_of!(
        "node.wasm" "sh.wasm" "npm.wasm" "nodecell_command.wasm" "nodecell_command_driver.wasm"
        "nodecell_downloads.wasm" "nodecell_proxy.wasm" "nodecell_proxy_driver.wasm"
    )
}
