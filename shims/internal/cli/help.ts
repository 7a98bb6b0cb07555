export const HELP = `Usage: node [options] [ script.js ] [arguments]

Options:
  -                             read the script from stdin
  --                            end the options
  -c, --check                   check the script's syntax without running it
  -C, --conditions=...          match this condition too in "exports" and "imports"
  --enable-source-maps          map stack traces through source maps
  --env-file=...                set environment variables from a file
  --env-file-if-exists=...      the same, unless the file is missing
  -e, --eval=...                run this code
  --experimental-transform-types  also run TypeScript that has enums and namespaces
  --experimental-vm-modules     offer ES modules in node:vm
  --expose-gc                   offer gc()
  -h, --help                    print this
  --import=...                  import an ES module first
  --input-type=...              "commonjs" or "module", for --eval and stdin
  -i, --interactive             start the REPL, even if stdin is not a terminal
  --no-deprecation              silence deprecation warnings
  --no-warnings                 silence all warnings
  --preserve-symlinks           know a module by its link's path, not its target's
  -p, --print [...]             run this code and print its value
  -r, --require=...             require a module first
  --run=...                     run a script of package.json
  --test                        run the test runner
  --unhandled-rejections=...    "throw", "strict", "warn", "warn-with-error-code" or "none"
  -v, --version                 print the version of Node that this follows
  --watch                       run the script again when it changes

Node's and V8's other options are accepted too.

Environment variables:
NODE_OPTIONS                    options that go before the command line's
NODE_PATH                       more folders for require() to search, separated by ':'
NODE_NO_WARNINGS                1 silences all warnings
`;
