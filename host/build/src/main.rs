//! Turns a guest's core module into what hosts run.

mod code_cache;
mod frame;
mod snapshot;

use std::path::PathBuf;

use anyhow::{Result, bail};

const USAGE: &str = "\
usage: nodecell-build snapshot NAME CORE.wasm OUT_DIR CACHE_DIR [SOURCES_DIR]
       nodecell-build frame SERVICES.wasm DRIVER.wasm OUT";

fn main() -> Result<()> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    match args.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["snapshot", name, core, out, cache, ref sources @ ..] if sources.len() < 2 => snapshot::run(&snapshot::Job {
            name: name.to_owned(),
            core: core.into(),
            out: out.into(),
            cache: cache.into(),
            sources: sources.first().map(PathBuf::from),
        }),
        ["frame", services, driver, out] => frame::run(services.as_ref(), driver.as_ref(), out.as_ref()),
        _ => bail!(USAGE),
    }
}
