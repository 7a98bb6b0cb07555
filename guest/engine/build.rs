//! Compiles QuickJS, as `rquickjs-sys` ships it, with the patches in `patches/` applied.
//!
//! The archive is linked whole and ahead of that crate's own, whose members are thus never needed.
//! Were one pulled in after all, the link would fail on duplicate symbols.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const SOURCES: [&str; 5] = ["quickjs.c", "libregexp.c", "libunicode.c", "dtoa.c", "shim.c"];

fn main() -> Result<()> {
    println!("cargo:rerun-if-changed=patches");
    println!("cargo:rerun-if-changed=native");
    if env::var("CARGO_CFG_TARGET_ARCH")? != "wasm32" {
        return Ok(());
    }
    let upstream = upstream_folder()?;
    let patched = PathBuf::from(env::var("OUT_DIR")?).join("quickjs");
    copy_sources(&upstream, &patched)?;
    apply_patches(&patched)?;

    cc::Build::new()
        .files(SOURCES.map(|name| patched.join(name)))
        .include("native")
        .include(upstream.join("vendor/wasi-libc/include"))
        .include(upstream.join("wasm-shim/include"))
        .flags(["-D_GNU_SOURCE", "-DNDEBUG", "-DEMSCRIPTEN=1", "-DFE_DOWNWARD=0", "-DFE_UPWARD=0", "-msimd128"])
        .opt_level(2)
        .warnings(false)
        .link_lib_modifier("+whole-archive")
        .compile("quickjs-patched");
    Ok(())
}

fn upstream_folder() -> Result<PathBuf> {
    let options = ["--offline", "--filter-platform", "wasm32-unknown-unknown"].map(String::from);
    let metadata = cargo_metadata::MetadataCommand::new().other_options(options).exec()?;
    let package = metadata.packages.iter().find(|package| package.name == "rquickjs-sys");
    let manifest = &package.ok_or("rquickjs-sys is not a dependency")?.manifest_path;
    Ok(manifest.with_file_name("").into())
}

fn copy_sources(upstream: &Path, patched: &Path) -> Result<()> {
    if patched.exists() {
        fs::remove_dir_all(patched)?;
    }
    fs::create_dir_all(patched)?;
    for path in files_in(&upstream.join("quickjs"))?.into_iter().chain([upstream.join("wasm-shim/shim.c")]) {
        if let Some(name) = path.file_name()
            && path.extension().is_some_and(|extension| extension == "c" || extension == "h")
        {
            fs::copy(&path, patched.join(name))?;
        }
    }
    Ok(())
}

fn apply_patches(patched: &Path) -> Result<()> {
    let files = files_in(&Path::new("patches").canonicalize()?)?;
    for patch in files.iter().filter(|path| path.extension().is_some_and(|extension| extension == "patch")) {
        let mut command = Command::new("patch");
        command.args(["-p1", "--silent", "--fuzz=0", "-i"]).arg(patch).current_dir(patched);
        if !command.status()?.success() {
            return Err(format!("{} does not apply", patch.display()).into());
        }
    }
    Ok(())
}

fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}
