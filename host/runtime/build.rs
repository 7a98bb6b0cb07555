//! Finds the built guests and the WIT that the crate embeds.

use std::path::{Path, PathBuf};
use std::{env, fs};

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let package = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").expect("cargo sets this"));
    list_wit(&package.join("../../wit"));
    if env::var_os("CARGO_FEATURE_GUESTS_FROM_DISK").is_some() {
        return;
    }
    let guests = package.join("../../target/guests");
    let of_guest = |name| ["cwasm", "manifest", "wasm"].map(|extension| format!("{name}.{extension}"));
    let portable =
        ["command", "command_driver", "downloads", "proxy", "proxy_driver"].map(|part| format!("nodecell_{part}.wasm"));
    for name in ["node", "sh", "npm"].into_iter().flat_map(of_guest).chain(portable) {
        let file = guests.join(&name);
        println!("cargo::rerun-if-changed={}", file.display());
        if !file.is_file() {
            return println!("cargo::error=target/guests/{name} is not built: run `./dev build`");
        }
    }
    println!("cargo::rustc-env=NODECELL_GUESTS={}", guests.display());
}

/// Writes `wit.rs`: an array of each WIT file's name and text.
fn list_wit(wit: &Path) {
    println!("cargo::rerun-if-changed={}", wit.display());
    let listed = ["", "deps"].into_iter().flat_map(|folder| fs::read_dir(wit.join(folder)).expect("wit/ is readable"));
    let mut files: Vec<_> = listed.flatten().map(|entry| entry.path()).filter(|path| path.is_file()).collect();
    files.sort();
    let row = |path: &PathBuf| format!("({:?}, include_str!({path:?})),", path.strip_prefix(wit).unwrap_or(path));
    let list = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets this")).join("wit.rs");
    fs::write(list, format!("[{}]", files.iter().map(row).collect::<String>())).expect("OUT_DIR is writable");
}
