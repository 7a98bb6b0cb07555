//! Finds the built guests that the crate embeds.

use std::env;
use std::path::PathBuf;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if env::var_os("CARGO_FEATURE_GUESTS_FROM_DISK").is_some() {
        return;
    }
    let package = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").expect("cargo sets this"));
    let guests = package.join("../../target/guests");
    for name in ["node", "sh", "npm"] {
        for extension in ["cwasm", "manifest"] {
            let file = guests.join(format!("{name}.{extension}"));
            println!("cargo::rerun-if-changed={}", file.display());
            if !file.is_file() {
                return println!("cargo::error=target/guests/{name}.{extension} is not built: run `./dev build`");
            }
        }
    }
    println!("cargo::rustc-env=NODECELL_GUESTS={}", guests.display());
}
