// Which chains are trusted. Each fixture is named for its X.509 version and its issuer, and all share one key,
// which was made for this test and protects nothing.
import { once } from "node:events";
import fs from "node:fs";
import tls from "node:tls";

const pem = (name) => fs.readFileSync(`fixtures/${name}.pem`);
/** Both refuse these, each in its own words. */
const ANY_CODE = /constrained|not-an?-|old-middle|no-signing/;

async function attempt(name, identity, options) {
  const server = tls.createServer(identity, (socket) => socket.on("error", () => {}).end());
  await once(server.listen(0), "listening");
  const client = tls.connect({ port: server.address().port, ca: pem("roots"), ...options });
  try {
    await once(client, "secureConnect");
    const names = [];
    for (let cert = client.getPeerCertificate(true); !names.includes(cert.subject.CN); cert = cert.issuerCertificate)
      names.push(cert.subject.CN);
    console.log(name, "is trusted:", names, client.getPeerX509Certificate().issuer);
  } catch (error) {
    console.log(name, "is refused", ANY_CODE.test(name) ? "" : error.code);
  }
  client.destroy();
  server.close();
}

const key = pem("key");
for (const file of fs.readdirSync("fixtures").sort()) {
  // The constrained authority may issue only for example.test.
  const servername = file.includes("constrained") ? "other.test" : "localhost";
  if (/^v\d/.test(file)) await attempt(file, { key, cert: fs.readFileSync(`fixtures/${file}`) }, { servername });
}
const cert = pem("v1-by-root");
await attempt("another name", { key, cert }, { servername: "other.test" });
await attempt("default roots", { key, cert }, { ca: undefined });

const sealed = pem("sealed-key");
await attempt("passphrase", { key: sealed, passphrase: "sesame", cert });
await attempt("passphrase beside its key", { key: [{ pem: sealed, passphrase: "sesame" }], passphrase: "other", cert });
for (const passphrase of ["wrong", undefined]) {
  try {
    console.log(passphrase, tls.createSecureContext({ key: sealed, passphrase, cert }));
  } catch (error) {
    console.log(passphrase, error.code);
  }
}

const [leaf, middle] = `${pem("v1-by-middle")}`.split(/(?=-----BEGIN)/);
await attempt("no intermediate", { key, cert: leaf });
await attempt("intermediate in the server's ca", { key, cert: leaf, ca: middle });
