// Which Node this is, as programs ask it.

import { version as sqlite } from "binding:sqlite";

const VERSION = "24.16.0";

export const release = {
  version: `v${VERSION}`,
  // Packages test for features by these numbers, so they are those of the Node whose behaviour this follows.
  versions: {
    node: VERSION,
    modules: "137",
    napi: "10",
    openssl: "3.6.5",
    sqlite,
    unicode: "17.0",
    uv: "1.52.1",
    v8: "13.6.233.17-node.49",
    zlib: "1.3.2",
    nodecell: "0.1.0",
  },
  arch: "x64",
  platform: "linux",
  release: { name: "node", lts: "Krypton" },
  features: {
    inspector: false,
    debug: false,
    uv: true,
    ipv6: true,
    tls_alpn: true,
    tls_sni: true,
    tls_ocsp: false,
    tls: true,
    openssl_is_boringssl: false,
    cached_builtins: true,
    require_module: true,
    typescript: "strip",
  },
  config: Object.freeze({
    target_defaults: Object.freeze({ default_configuration: "Release" }),
    variables: Object.freeze({
      asan: 0,
      host_arch: "x64",
      target_arch: "x64",
      napi_build_version: "10",
      node_module_version: 137,
      node_shared: false,
      node_use_amaro: true,
      node_use_openssl: true,
      v8_enable_i18n_support: 1,
      v8_enable_inspector: 0,
    }),
  }),
};
