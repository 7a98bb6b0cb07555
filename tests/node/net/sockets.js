const dgram = require("node:dgram");
const { once } = require("node:events");
const net = require("node:net");

async function listen(onConnection, ...where) {
  const server = net.createServer({ allowHalfOpen: true }, onConnection).listen(...where);
  await once(server, "listening");
  return server;
}

const countBytes = async (socket) =>
  socket.end(`${Buffer.concat(await Array.fromAsync(socket.iterator({ destroyOnReturn: false }))).length}`);

(async () => {
  for (const where of [[0, "127.0.0.1"], ["echo.sock"]]) {
    const server = await listen(countBytes, ...where);
    const address = server.address();
    const client = net.connect(address.port ? { port: address.port } : address).end(Buffer.alloc(5e6));
    console.log("half-closed:", await client.setEncoding("utf8").toArray());
    const [busy] = await once(net.createServer().listen(address.port ?? address, ...where.slice(1)), "error");
    console.log(busy.code, busy.syscall);
    await server[Symbol.asyncDispose]();
    console.log((await once(net.connect(address.port ?? address, "127.0.0.1"), "error"))[0].code);
  }

  const rude = await listen((socket) => socket.once("data", () => socket.resetAndDestroy()), 0);
  const victim = net.connect(rude.address().port, () => victim.write("x"));
  console.log((await once(victim, "error"))[0].code);
  rude.close();

  const udp = dgram.createSocket("udp4").bind(0, () => udp.send(["a", Buffer.from("b")], udp.address().port));
  const [message, { address, size }] = await once(udp, "message");
  console.log(`${message}`, address, size);
  udp.close();

  const blocked = new net.BlockList();
  blocked.addSubnet("10.0.0.0", 8);
  console.log(
    blocked.rules,
    blocked.check("10.1.2.3"),
    blocked.check("::ffff:10.1.2.3", "ipv6"),
    blocked.check("11.0.0.0"),
  );
  console.log(["1.2.3.4", "01.2.3.4", "::1", "fe80::1%eth0", "1::2::3", ""].map(net.isIP));
})();
