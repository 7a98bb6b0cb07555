//! `nodecell export DIR`.

use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::failure::{say, with_hint};

pub fn run() -> Result<u8> {
    let folder = match &std::env::args_os().skip(2).collect::<Vec<_>>()[..] {
        [folder] if !folder.as_encoded_bytes().starts_with(b"-") => PathBuf::from(folder),
        _ => return Err(with_hint("`export` takes the folder to write to", "try `nodecell export ./wasm`")),
    };
    nodecell::export(&folder).with_context(|| format!("cannot export to {}", folder.display()))?;
    say(format_args!("exported; try `wasmtime run --dir . {} --version`", folder.join("node.wasm").display()));
    Ok(0)
}
