//! Guests read from `target/guests`, so that changing one relinks nothing.

use std::borrow::Cow;
use std::path::PathBuf;
use std::{env, fs, io};

use wasmtime::Engine;
use wasmtime::component::Component;

pub(crate) struct Source {
    pub name: &'static str,
    pub manifest: String,
    code: PathBuf,
}

fn folder() -> io::Result<PathBuf> {
    let executable = env::current_exe()?;
    // A documentation test is built outside the target folder, and runs in its crate's.
    let target = executable.ancestors().find(|folder| folder.ends_with("target")).map(PathBuf::from);
    let target = target.or_else(|| Some(PathBuf::from(env::var_os("CARGO_MANIFEST_DIR")?).join("../../target")));
    Ok(target.ok_or_else(|| io::Error::other("this build works only inside its `target` folder"))?.join("guests"))
}

/// One of the built files that are exported.
pub(crate) fn exported(name: &str) -> io::Result<Cow<'static, [u8]>> {
    fs::read(folder()?.join(name)).map(Cow::Owned)
}

/// Those of the guests that have been built.
pub(crate) fn all() -> wasmtime::Result<Vec<Source>> {
    let folder = folder()?;
    let read = |name| {
        let manifest = fs::read_to_string(folder.join(format!("{name}.manifest"))).ok()?;
        Some(Source { name, manifest, code: folder.join(format!("{name}.cwasm")) })
    };
    Ok(["node", "sh", "npm"].into_iter().filter_map(read).collect())
}

impl Source {
    pub fn map(&self, engine: &Engine) -> wasmtime::Result<Component> {
        // SAFETY: the build wrote this file, and replaces it by renaming, never in place.
        unsafe { Component::deserialize_file(engine, &self.code) }
    }
}
