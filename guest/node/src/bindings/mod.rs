//! The native modules that shims import as `binding:NAME`. Each has its types in `shims/bindings`.

use rquickjs::{Object, Result};

macro_rules! bindings {
    ($($name:ident,)*) => {
        $(mod $name;)*

        pub fn find(name: &str) -> Option<fn(&Object<'_>) -> Result<()>> {
            match name {
                $(stringify!($name) => Some($name::register),)*
                _ => None,
            }
        }
    };
}

bindings! {
    buffer,
    ciphers,
    crypto,
    dns,
    encoding,
    engine,
    hpack,
    http,
    fs,
    intl,
    jobs,
    kernel,
    keys,
    modules,
    net,
    pipes,
    realm,
    serializer,
    shared,
    sqlite,
    terminal,
    tls,
    zlib,
    types,
    url,
    url_pattern,
    wasm,
}
