// The keys and signatures of the fixture were made by Node.
const crypto = require("node:crypto");
const fixtures = require("./fixtures/keys.json");

const message = Buffer.from("message");
const decode = (text) => Buffer.from(text, "base64");

for (const [name, { sealed, hash, signature }] of Object.entries(fixtures)) {
  const privateKey = crypto.createPrivateKey({ key: decode(sealed), format: "der", type: "pkcs8", passphrase: "open" });
  const spki = crypto.createPublicKey(privateKey).export({ type: "spki", format: "pem" });
  const pkcs8 = privateKey.export({ type: "pkcs8", format: "pem" });
  const publicKey = crypto.createPublicKey(spki);
  console.log(name, publicKey.asymmetricKeyType, publicKey.asymmetricKeyDetails);
  console.log(crypto.createPrivateKey(pkcs8).equals(privateKey));
  // OpenSSL adds a curve's optional seed.
  if (!name.startsWith("explicit P")) console.log(crypto.hash("sha1", spki + pkcs8));
  if (signature) {
    const signatures = [decode(signature), crypto.sign(hash, message, privateKey)];
    for (const text of [message, Buffer.from("forged")])
      console.log(signatures.map((claimed) => crypto.verify(hash, text, publicKey, claimed)));
  } else {
    console.log(crypto.diffieHellman({ privateKey, publicKey }).toString("hex"));
  }
}

const dsa = crypto.generateKeyPairSync("dsa", { modulusLength: 1024, divisorLength: 160 });
console.log(dsa.publicKey.asymmetricKeyDetails);
console.log(crypto.verify("sha256", message, dsa.publicKey, crypto.sign("sha256", message, dsa.privateKey)));

const safe = crypto.generatePrimeSync(320, { safe: true, bigint: true });
console.log(safe.toString(2).length, crypto.checkPrimeSync(safe), crypto.checkPrimeSync(safe >> 1n));
console.log(crypto.generatePrimeSync(200, { add: 1001n, rem: 5n, bigint: true }) % 1001n);

// Bad PKCS #1 v1.5 padding gives a made-up message, always the same, and no error.
const { privateKey: key } = crypto.generateKeyPairSync("rsa", { modulusLength: 1024 });
const pkcs1 = { key, padding: crypto.constants.RSA_PKCS1_PADDING };
const unpadded = crypto.publicEncrypt({ key, padding: crypto.constants.RSA_NO_PADDING }, Buffer.alloc(128, 1));
console.log(crypto.privateDecrypt(pkcs1, crypto.publicEncrypt(pkcs1, message)));
console.log(crypto.privateDecrypt(pkcs1, unpadded).equals(crypto.privateDecrypt(pkcs1, unpadded)));
