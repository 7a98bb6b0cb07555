const fs = require("node:fs");
const { WASI } = require("node:wasi");

fs.mkdirSync("box");
const wasi = new WASI({ version: "preview1", args: ["a", "é"], env: { A: "b" }, preopens: { "/box": "box" } });
const memory = new WebAssembly.Memory({ initial: 1 });
const bytes = Buffer.from(memory.buffer);
const call = wasi.wasiImport;
const text = (at, string) => [at, bytes.write(string, at)];
const [READ, WRITE, SEEK, STAT] = [1n << 1n, 1n << 6n, 1n << 2n, 1n << 21n];

function run() {
  console.log(call.args_sizes_get(0, 4), bytes.readUInt32LE(0), bytes.readUInt32LE(4));
  console.log(call.environ_get(0, 100), bytes.toString("utf8", 100, 103));
  console.log(call.fd_prestat_get(3, 0), bytes.readUInt32LE(4), call.fd_prestat_get(4, 0));
  for (const name of ["../outside", "missing/file", "note"]) {
    console.log(name, call.path_open(3, 1, ...text(100, name), 1, READ | WRITE | SEEK | STAT, 0n, 0, 0));
  }
  const fd = bytes.readUInt32LE(0);
  new Uint32Array(memory.buffer, 8, 2).set(text(100, "hello\n"));
  console.log(
    call.fd_write(fd, 8, 1, 0),
    call.fd_seek(fd, -3n, 2, 0),
    call.fd_read(fd, 8, 1, 0),
    bytes.readUInt32LE(0),
  );
  console.log(call.fd_filestat_get(fd, 200), bytes[216], bytes[232], call.fd_close(fd), call.fd_close(fd));
  console.log(call.fd_write(1, 8, 1, 0), call.fd_write(1, 65535, 1, 0), fs.readFileSync("box/note", "utf8"));
  call.proc_exit(7);
}

console.log(wasi.start({ exports: { memory, _start: run } }));
