// Every query goes to a server that this test starts on loopback.
import dgram from "node:dgram";
import { Resolver } from "node:dns/promises";
import { once } from "node:events";
import net from "node:net";

const join = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
const u16 = (...numbers) => numbers.flatMap((number) => [number >> 8, number & 255]);
const u32 = (...numbers) => numbers.flatMap((number) => u16(number >>> 16, number & 65535));
const strings = (...texts) => join(...texts.flatMap((text) => [[text.length], text]));
const domain = (name) => strings(...name.split("."), "");

const zone = {
  1: [
    [10, 0, 0, 1],
    [10, 0, 0, 2],
  ],
  2: [domain("ns.zone.test")],
  5: [domain("alias.zone.test")],
  6: [join(domain("ns.zone.test"), domain("admin.zone.test"), u32(4_000_000_000, 2, 3, 4, 5))],
  12: [domain("host.zone.test")],
  15: [join(u16(10), domain("mail.zone.test"))],
  16: [strings("v=DKIM1; p=abc", "=="), strings("plain")],
  28: [u16(0xfd00, 0, 0, 0, 0, 0, 0, 1)],
  33: [join(u16(1, 2, 27017), domain("db.zone.test"))],
  35: [join(u16(1, 2), strings("s", "SIP+D2U", ""), domain("sip.zone.test"))],
  52: [[3, 1, 1, 0xab, 0xcd]],
  257: [join([0], strings("issue"), "ca.test")],
};
const statuses = { missing: 3, broken: 2, refused: 5 };

function answer(query, isTcp) {
  const end = query.indexOf(0, 12) + 5;
  const label = query.toString("latin1", 13, 13 + query[12]).toLowerCase();
  const type = query.readUInt16BE(end - 4);
  const isCut = label === "long" && !isTcp;
  const records = isCut || label === "empty" || label in statuses ? [] : zone[type];
  return join(
    query.subarray(0, 2),
    u16(0x8180 | (isCut ? 0x200 : 0) | (statuses[label] ?? 0), 1, records.length, 0, 0),
    query.subarray(12, end),
    ...records.map((data) => join(u16(0xc00c, type, 1), u32(60), u16(data.length), data)),
  );
}

const tcp = net.createServer((socket) =>
  socket
    .on("error", () => {})
    .on("data", (query) => {
      const reply = answer(query.subarray(2), true);
      socket.write(join(u16(reply.length), reply));
    }),
);
await once(tcp.listen(0, "127.0.0.1"), "listening");
const { port } = tcp.address();
const udp = dgram.createSocket("udp4", (query, sender) => {
  if (/silent/i.test(query.toString("latin1"))) return;
  const reply = answer(query, false);
  if (/forged/i.test(query.toString("latin1"))) reply[0] ^= 1;
  udp.send(reply, sender.port, sender.address);
});
await once(udp.bind(port, "127.0.0.1"), "listening");

function resolverWith(options) {
  const made = new Resolver(options);
  made.setServers([`127.0.0.1:${port}`]);
  return made;
}
const show = async (label, query) => console.log(label, await query.catch((error) => error.message));

const resolver = resolverWith({ tries: 1 });
for (const type of ["A", "AAAA", "CAA", "CNAME", "MX", "NAPTR", "NS", "PTR", "SOA", "SRV", "TLSA", "TXT"])
  await show(type, resolver.resolve("zone.test", type));
await show("ttl", resolver.resolve4("ttl.zone.test.", { ttl: true }));
await show("service", resolver.resolveSrv("_mongodb._tcp.zone.test"));
for (const ip of ["10.9.8.7", "fd00::7", "nonsense"]) await show(ip, resolver.reverse(ip));
for (const label of ["long", "empty", "missing", "broken", "refused", "a..b", "x".repeat(64)])
  await show(label, resolver.resolve4(`${label}.zone.test`));
for (const label of ["silent", "forged"])
  await show(label, resolverWith({ timeout: 50, tries: 1 }).resolve4(`${label}.zone.test`));

const unanswered = resolver.resolveMx("silent.zone.test");
resolver.cancel();
await show("cancel", unanswered);
udp.close();
tcp.close();
