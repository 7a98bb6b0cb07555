//! Compiles the SQLite that `libsqlite3-sys` ships, against the libc that the engine links.

use std::env;
use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo:rerun-if-changed=native");
    if env::var("CARGO_CFG_TARGET_ARCH")? != "wasm32" {
        return Ok(());
    }
    let options = ["--offline", "--filter-platform", "wasm32-unknown-unknown"].map(String::from);
    let metadata = cargo_metadata::MetadataCommand::new().other_options(options).exec()?;
    let folder_of = |name: &str| {
        let package = metadata.packages.iter().find(|package| package.name == name);
        package.map(|package| package.manifest_path.with_file_name("")).ok_or(format!("{name} is not a dependency"))
    };
    cc::Build::new()
        .file("native/sqlite.c")
        .include(folder_of("libsqlite3-sys")?.join("sqlite3"))
        .include(folder_of("rquickjs-sys")?.join("vendor/wasi-libc/include"))
        .include(folder_of("rquickjs-sys")?.join("wasm-shim/include"))
        .opt_level_str("s")
        .warnings(false)
        .compile("sqlite");
    Ok(())
}
