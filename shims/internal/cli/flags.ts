// The flags that Node 24 knows.

export type Kind = "switch" | "text" | "number" | "list" | "engine";
export type Value = boolean | string | number | string[];

export interface Flag {
  kind: Kind;
  initial: Value | undefined;
}

export const flags = new Map<string, Flag>();

const dashed = (names: string): string[] => names.split(/\s+/).map((name) => `--${name}`);

function declare(kind: Kind, initial: Value | undefined, names: string): void {
  for (const name of dashed(names)) flags.set(name, { kind, initial });
}

declare(
  "switch",
  true,
  `addons async-context-frame deprecation experimental-detect-module experimental-global-navigator
  experimental-repl-await experimental-sqlite experimental-websocket extra-info-on-fatal-exception
  force-async-hooks-checks global-search-paths network-family-autoselection require-module strip-types warnings`,
);

declare(
  "switch",
  false,
  `allow-addons allow-child-process allow-inspector allow-wasi allow-worker build-snapshot check
  completion-bash cpu-prof debug-arraybuffer-allocations disable-sigusr1 disable-wasm-trap-handler enable-fips
  enable-source-maps entry-url experimental-abortcontroller experimental-addon-modules experimental-default-config-file
  experimental-eventsource experimental-fetch experimental-global-customevent experimental-global-webcrypto
  experimental-import-meta-resolve experimental-inspector-network-resource experimental-json-modules
  experimental-modules experimental-network-inspection experimental-print-required-tla experimental-quic
  experimental-report experimental-shadow-realm experimental-storage-inspection experimental-test-coverage
  experimental-test-module-mocks experimental-test-snapshots experimental-top-level-await experimental-transform-types
  experimental-vm-modules experimental-wasi-unstable-preview1 experimental-wasm-modules experimental-webstorage
  experimental-worker experimental-worker-inspection expose-internals force-context-aware force-fips
  force-node-api-uncaught-exceptions-policy frozen-intrinsics heap-prof help insecure-http-parser inspect inspect-brk
  inspect-brk-node inspect-wait interactive napi-modules node-memory-debug node-snapshot openssl-legacy-provider
  openssl-shared-config pending-deprecation permission preserve-symlinks preserve-symlinks-main print prof-process
  report-compact report-exclude-env report-exclude-network report-on-fatalerror report-on-signal
  report-uncaught-exception test test-force-exit test-only test-randomize test-udp-no-try-send test-update-snapshots
  throw-deprecation tls-max-v1.2 tls-max-v1.3 tls-min-v1.0 tls-min-v1.1 tls-min-v1.2 tls-min-v1.3 trace-deprecation
  trace-env trace-env-js-stack trace-env-native-stack trace-events-enabled trace-exit trace-promises trace-sigint
  trace-sync-io trace-tls trace-uncaught trace-warnings track-heap-objects use-bundled-ca use-env-proxy use-openssl-ca
  use-system-ca v8-options verify-base-objects version watch watch-preserve-output zero-fill-buffers
  experimental-specifier-resolution http-parser`,
);

declare(
  "text",
  "",
  `build-snapshot-config cpu-prof-dir cpu-prof-name diagnostic-dir disable-proto dns-result-order eval
  experimental-config-file experimental-sea-config heap-prof-dir heap-prof-name heapsnapshot-signal icu-data-dir
  input-type inspect-port inspect-publish-uid localstorage-file max-old-space-size-percentage openssl-config
  redirect-warnings report-dir report-filename report-signal run snapshot-blob test-global-setup test-rerun-failures
  test-shard title tls-cipher-list tls-keylog trace-event-categories trace-event-file-pattern trace-require-module
  unhandled-rejections use-largepages`,
);
declare("text", "process", "test-isolation");
declare("text", "SIGTERM", "watch-kill-signal");

declare(
  "number",
  0,
  `cpu-prof-interval heap-prof-interval heapsnapshot-near-heap-limit secure-heap secure-heap-min
  test-concurrency test-coverage-branches test-coverage-functions test-coverage-lines test-random-seed test-timeout
  v8-pool-size`,
);
declare("number", 10, "stack-trace-limit");
declare("number", 250, "network-family-autoselection-attempt-timeout");
declare("number", 16_384, "max-http-header-size");

declare(
  "list",
  [],
  `allow-fs-read allow-fs-write conditions disable-warning env-file env-file-if-exists
  experimental-loader import require security-revert test-coverage-exclude test-coverage-include test-name-pattern
  test-reporter test-reporter-destination test-skip-pattern watch-path`,
);

const ENGINE_FLAGS_IN_ENVIRONMENT = `abort-on-uncaught-exception disallow-code-generation-from-strings expose-gc
  interpreted-frames-native-stack jitless max-heap-size max-old-space-size max-semi-space-size perf-basic-prof
  perf-basic-prof-only-functions perf-prof perf-prof-unwinding-info enable-etw-stack-walking`;
declare("engine", undefined, ENGINE_FLAGS_IN_ENVIRONMENT);

/** V8 has some 800 flags more, which tune parts that do not exist here. They are known by their first word. */
export const V8_FAMILY = new RegExp(
  `^--(?:no-?)?(?:${`allow-natives always async-stack baseline builtins compact compilation concurrent deopt enable-sharedarraybuffer
  efficiency experimental-wasm expose flush force-slow gc harmony hash-seed heap-growing huge-max ignition incremental
  initial interrupt js lazy liftoff lite log logfile maglev max-inlined max-lazy max-opt memory min minor opt optimize
  parallel perf predictable print-(?!$) prof random-seed regexp scavenge semi-space serialize single sparkplug stack-size
  stress trace turbo turbofan turboshaft use-idle use-strict verify wasm`
    .split(/\s+/)
    .join("|")})(?:\\b|$)`,
);

export const aliases = new Map([
  ["-C", "--conditions"],
  ["-c", "--check"],
  ["-e", "--eval"],
  ["-h", "--help"],
  ["-i", "--interactive"],
  ["-p", "--print"],
  ["-r", "--require"],
  ["-v", "--version"],
  ["--debug-port", "--inspect-port"],
  ["--enable-network-family-autoselection", "--network-family-autoselection"],
  ["--es-module-specifier-resolution", "--experimental-specifier-resolution"],
  ["--experimental-require-module", "--require-module"],
  ["--experimental-strip-types", "--strip-types"],
  ["--experimental-test-isolation", "--test-isolation"],
  ["--loader", "--experimental-loader"],
  ["--report-directory", "--report-dir"],
  ["--security-reverts", "--security-revert"],
]);

/** Those that `NODE_OPTIONS` may not hold. */
export const commandLineOnly = new Set(
  dashed(`build-snapshot build-snapshot-config check completion-bash env-file env-file-if-exists eval
  experimental-config-file experimental-default-config-file experimental-sea-config experimental-test-coverage
  experimental-test-module-mocks expose-internals help interactive print prof-process run security-revert test
  test-concurrency test-force-exit test-timeout test-update-snapshots v8-options version`),
);

/** Running without these would be unsafe, or would do another job than the one asked for. */
export const refused = dashed(`permission allow-addons allow-child-process allow-fs-read allow-fs-write allow-inspector
  allow-wasi allow-worker build-snapshot build-snapshot-config snapshot-blob experimental-sea-config prof-process
  completion-bash enable-fips force-fips frozen-intrinsics experimental-config-file experimental-default-config-file`);

/** The program runs without these, after a warning. */
export const unavailable = dashed("inspect inspect-brk inspect-wait cpu-prof heap-prof prof");
