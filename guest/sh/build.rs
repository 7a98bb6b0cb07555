//! Sizes the shadow stack, so that shell functions can call one another as deeply as dash's.

const BYTES: u32 = 2 << 20;

fn main() {
    println!("cargo:rerun-if-changed=build.rs");
    println!("cargo:rustc-env=SHADOW_STACK_BYTES={BYTES}");
    if std::env::var("CARGO_CFG_TARGET_FAMILY").is_ok_and(|family| family == "wasm") {
        println!("cargo:rustc-link-arg=-zstack-size={BYTES}");
    }
}
