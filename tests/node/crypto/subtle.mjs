const { subtle } = crypto;
const bytes = (length) => Uint8Array.from({ length }, (_, index) => 255 - index);
const hex = (buffer) => Buffer.from(buffer).toString("hex");
const data = bytes(40);

for (const algorithm of [
  { name: "AES-GCM", iv: bytes(12), additionalData: bytes(3), tagLength: 96 },
  { name: "AES-CBC", iv: bytes(16) },
  { name: "AES-CTR", counter: new Uint8Array(16).fill(255), length: 4 },
]) {
  const key = await subtle.importKey("raw", bytes(32), algorithm.name, true, ["encrypt", "decrypt"]);
  const sealed = await subtle.encrypt(algorithm, key, data);
  console.log(
    key,
    hex(sealed),
    hex(await subtle.decrypt(algorithm, key, sealed)),
    (await subtle.exportKey("jwk", key)).alg,
  );
  console.log(await subtle.decrypt(algorithm, key, sealed.slice(1)).then(hex, (error) => error.name));
}

const rsa = { modulusLength: 1024, publicExponent: Uint8Array.of(1, 0, 1), hash: "SHA-256" };
for (const algorithm of [
  { name: "RSASSA-PKCS1-v1_5", ...rsa },
  { name: "RSA-PSS", saltLength: 32, ...rsa },
  { name: "ECDSA", namedCurve: "P-384", hash: "SHA-384" },
  { name: "Ed25519" },
]) {
  const { publicKey, privateKey } = await subtle.generateKey(algorithm, false, ["sign", "verify"]);
  const copy = await subtle.importKey("jwk", await subtle.exportKey("jwk", publicKey), algorithm, true, ["verify"]);
  const signature = await subtle.sign(algorithm, structuredClone(privateKey), data);
  console.log(
    copy.algorithm,
    signature.byteLength,
    await subtle.verify(algorithm, copy, signature, data),
    await subtle.verify(algorithm, copy, signature, bytes(3)),
  );
  console.log(
    await subtle.exportKey("pkcs8", privateKey).catch((error) => error.message),
    await subtle.sign(algorithm, copy, data).catch((error) => error.name),
  );
}

for (const algorithm of [{ name: "ECDH", namedCurve: "P-256" }, { name: "X25519" }]) {
  const pairs = await Promise.all([0, 1].map(() => subtle.generateKey(algorithm, false, ["deriveBits"])));
  const shared = await Promise.all(
    [0, 1].map((own) =>
      subtle.deriveBits({ ...algorithm, public: pairs[1 - own].publicKey }, pairs[own].privateKey, 128),
    ),
  );
  console.log(hex(shared[0]) === hex(shared[1]), shared[0].byteLength);
}

const password = await subtle.importKey("raw", data, "PBKDF2", false, ["deriveKey"]);
const derivation = { name: "PBKDF2", hash: "SHA-256", salt: bytes(8), iterations: 5 };
const wrapper = await subtle.deriveKey(derivation, password, { name: "AES-KW", length: 128 }, false, ["wrapKey"]);
const mac = await subtle.deriveKey(derivation, password, { name: "HMAC", hash: "SHA-512" }, true, ["sign"]);
console.log(
  mac.algorithm,
  hex(await subtle.sign("HMAC", mac, data)),
  hex(await subtle.wrapKey("raw", mac, wrapper, "AES-KW")),
);
