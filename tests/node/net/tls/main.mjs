// The keys in fixtures/ were made for this test, and protect nothing.
import { once } from "node:events";
import fs from "node:fs";
import http2 from "node:http2";
import https from "node:https";
import tls from "node:tls";

const pem = (name) => fs.readFileSync(`fixtures/${name}.pem`);
const identity = (name) => ({ key: pem(`${name}-key`), cert: pem(name) });

async function attempt(name, serverOptions, clientOptions) {
  const server = tls.createServer(serverOptions, (socket) =>
    socket.on("error", () => {}).end(`client trusted: ${socket.authorized}`),
  );
  await once(server.listen(0), "listening");
  const client = tls.connect({ port: server.address().port, ...clientOptions });
  client.on("secureConnect", () =>
    console.log(" ", client.getProtocol(), client.authorizationError, { ...client.getPeerCertificate().subject }),
  );
  console.log(name, await client.toArray().then(String, (error) => error.code));
  server.close();
}

const issued = identity("issued");
const ca = pem("authority");
await attempt("trusted", issued, { ca });
await attempt("TLS 1.2", issued, { ca, maxVersion: "TLSv1.2" });
await attempt("unknown issuer", issued, {});
await attempt("wildcard", issued, { ca, servername: "a.example.test" });
await attempt("wrong name", issued, { ca, servername: "a.b.example.test" });
await attempt("self-signed", identity("self-signed"), {});
await attempt("self-signed, listed", identity("self-signed"), { ca: pem("self-signed") });
await attempt("unchecked", identity("self-signed"), { rejectUnauthorized: false });
await attempt("client certificate", { ...issued, ca, requestCert: true }, { ...issued, ca });
await attempt("no client certificate", { ...issued, ca, requestCert: true }, { ca });

const server = http2.createSecureServer({ ...issued, allowHTTP1: true }, (request, response) =>
  response.end(request.httpVersion),
);
await once(server.listen(0), "listening");
const url = `https://localhost:${server.address().port}`;
const [response] = await once(https.get(url, { ca, agent: false }), "response");
const session = http2.connect(url, { ca });
console.log(`${await response.toArray()} ${await session.request().toArray()}`);
console.log(await fetch(url).catch((error) => error.cause.code));
session.close();
server.close();
