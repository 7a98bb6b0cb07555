// The fixture has keys that were made for this test, and what OpenSSL signed and encrypted with them.
const crypto = require("node:crypto");
const fixtures = require("./fixtures/keys.json");

const message = Buffer.from("message");
const decode = (text) => Buffer.from(text, "base64");
const load = (name, passphrase = "test") =>
  crypto.createPrivateKey({ key: decode(fixtures[name].sealed), format: "der", type: "pkcs8", passphrase });

for (const [name, { hash, signature }] of Object.entries(fixtures)) {
  const privateKey = load(name);
  const publicKey = crypto.createPublicKey(privateKey);
  const pem = privateKey.export({ type: "pkcs8", format: "pem" });
  console.log(
    name,
    privateKey.asymmetricKeyDetails,
    crypto.hash("sha1", pem),
    publicKey.export({ type: "spki", format: "pem" }),
  );
  const jwk = privateKey.export({ format: "jwk" });
  console.log(Object.entries(jwk).sort(), crypto.createPrivateKey({ key: jwk, format: "jwk" }).equals(privateKey));
  const signatures = [decode(signature), crypto.sign(hash, message, pem), decode(signature).reverse(), Buffer.alloc(0)];
  console.log(
    signatures.map((each) => [message, Buffer.from("other")].map((data) => crypto.verify(hash, data, publicKey, each))),
  );
  if (privateKey.asymmetricKeyType === "ec")
    console.log(crypto.diffieHellman({ privateKey, publicKey }).toString("hex"));
}

const key = load("rsa");
console.log(
  crypto.privateDecrypt({ key, oaepHash: "sha256" }, decode(fixtures.rsa.oaep)),
  crypto.privateEncrypt(key, message).toString("hex"),
);
console.log(
  crypto.publicDecrypt(key, crypto.privateEncrypt(key, message)),
  crypto.privateDecrypt(key, crypto.publicEncrypt(key, message)),
);
const pss = { key, padding: crypto.constants.RSA_PKCS1_PSS_PADDING };
console.log(
  [undefined, 32].map((saltLength) =>
    crypto.verify("sha256", message, { ...pss, saltLength }, decode(fixtures.rsa.pss)),
  ),
);
console.log(crypto.verify("sha256", message, pss, crypto.createSign("RSA-SHA256").update(message).sign(pss)));
const legacy = key.export({ type: "pkcs1", format: "pem", cipher: "aes-256-cbc", passphrase: "other" });
console.log(crypto.createPrivateKey({ key: legacy, passphrase: "other" }).equals(key));
for (const wrong of [
  () => load("rsa", "wrong"),
  () => crypto.createPrivateKey(legacy),
  () => crypto.createPublicKey("no key"),
]) {
  try {
    wrong();
  } catch (error) {
    console.log(error.code);
  }
}
