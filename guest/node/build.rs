//! Sizes the shadow stack for `engine`'s depth limit. It lies first in memory, so overflowing it traps.

fn main() {
    println!("cargo:rerun-if-changed=build.rs");
    if std::env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|architecture| architecture == "wasm32") {
        println!("cargo:rustc-link-arg=-zstack-size={}", 4 << 20);
    }
}
