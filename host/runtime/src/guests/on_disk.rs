//! Guests read from `target/guests`, so that changing one relinks nothing.

use std::path::PathBuf;
use std::{env, fs};

use wasmtime::component::Component;
use wasmtime::{Engine, format_err};

pub(super) struct Source {
    pub manifest: String,
    code: PathBuf,
}

/// Those of the guests that have been built.
pub(super) fn all() -> wasmtime::Result<Vec<Source>> {
    let executable = env::current_exe()?;
    // A documentation test is built outside the target folder, and runs in its crate's.
    let target = executable.ancestors().find(|folder| folder.ends_with("target")).map(PathBuf::from);
    let target = target.or_else(|| Some(PathBuf::from(env::var_os("CARGO_MANIFEST_DIR")?).join("../../target")));
    let folder = target.ok_or_else(|| format_err!("this build works only inside its `target` folder"))?.join("guests");
    let read = |name| {
        let manifest = fs::read_to_string(folder.join(format!("{name}.manifest"))).ok()?;
        Some(Source { manifest, code: folder.join(format!("{name}.cwasm")) })
    };
    Ok(["node", "sh", "npm"].into_iter().filter_map(read).collect())
}

impl Source {
    pub fn map(&self, engine: &Engine) -> wasmtime::Result<Component> {
        // SAFETY: the build wrote this file, and replaces it by renaming, never in place.
        unsafe { Component::deserialize_file(engine, &self.code) }
    }
}
