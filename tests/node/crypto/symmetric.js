const crypto = require("node:crypto");

const bytes = (length, seed) => Buffer.from(Array.from({ length }, (_, index) => (index * 31 + seed) & 255));
const digest = (data) => crypto.hash("sha1", data);
const attempt = (work) => {
  try {
    return work();
  } catch (error) {
    return `${error.code} ${error.message}`;
  }
};

const modes = ["ecb", "cbc", "ctr", "cfb", "cfb8", "ofb", "gcm", "ccm"];
const names = [128, 192, 256].flatMap((size) => modes.map((mode) => `aes-${size}-${mode}`));
for (const name of [...names, "chacha20-poly1305", "des-ede3-cbc"]) {
  const { keyLength, ivLength = 0 } = crypto.getCipherInfo(name);
  const isAuthenticated = /gcm|ccm|poly/.test(name);
  for (const length of [1, 16, 333]) {
    const setUp = [
      name,
      bytes(keyLength, 1),
      bytes(name.endsWith("gcm") ? length % 100 : ivLength, 2),
      isAuthenticated ? { authTagLength: 16 } : {},
    ];
    const [plain, cut] = [bytes(length, 3), name.endsWith("ccm") ? length : 7];
    const cipher = crypto.createCipheriv(...setUp);
    if (isAuthenticated) cipher.setAAD(bytes(21, 4), { plaintextLength: length });
    const pieces = [plain.subarray(0, cut), plain.subarray(cut)].filter((piece) => piece.length > 0);
    const sealed = Buffer.concat([...pieces.map((piece) => cipher.update(piece)), cipher.final()]);
    const open = (data) => {
      const decipher = crypto.createDecipheriv(...setUp);
      if (isAuthenticated) decipher.setAuthTag(cipher.getAuthTag()).setAAD(bytes(21, 4), { plaintextLength: length });
      return Buffer.concat([decipher.update(data), decipher.final()]).equals(plain);
    };
    const forged = sealed.map((byte, index) => (index === sealed.length - 1 ? byte ^ 1 : byte));
    console.log(
      name,
      digest(sealed),
      isAuthenticated && cipher.getAuthTag().toString("hex"),
      open(sealed),
      attempt(() => open(forged)),
    );
  }
}

console.log(crypto.createCipheriv("aes128-wrap", bytes(16, 1), bytes(8, 2)).update(bytes(32, 3)));
console.log(attempt(() => crypto.createCipheriv("aes-128-cbc", bytes(15, 1), bytes(16, 2))));
console.log(attempt(() => crypto.createDecipheriv("aes-128-gcm", bytes(16, 1), bytes(12, 2)).final()));
for (const hash of ["sha1", "sha256", "sha384", "sha512", "sha3-256", "blake2b512"]) {
  console.log(
    crypto.pbkdf2Sync("pw", "salt", 3, 70, hash).toString("hex"),
    digest(Buffer.from(crypto.hkdfSync(hash, "k", "s", "i", 70))),
  );
}
console.log(crypto.scryptSync("pw", "salt", 20, { N: 16, p: 2 }), crypto.hash("shake256", "a", { outputLength: 5 }));
console.log(
  crypto.argon2Sync("argon2id", {
    message: "pw",
    nonce: bytes(8, 1),
    parallelism: 2,
    tagLength: 16,
    memory: 32,
    passes: 2,
  }),
);
for (const group of ["modp2", "modp14", "modp18"]) console.log(digest(crypto.getDiffieHellman(group).getPrime()));
console.log([2n ** 61n - 1n, 2n ** 61n + 1n, 0n, 2n].map((number) => crypto.checkPrimeSync(number)));

for (const length of [1, 8, 9, 35]) {
  const setUp = ["id-aes192-wrap-pad", bytes(24, 1), bytes(4, 2)];
  const wrapped = crypto.createCipheriv(...setUp).update(bytes(length, 3));
  const unwrap = (data) => attempt(() => crypto.createDecipheriv(...setUp).update(data));
  console.log(wrapped, unwrap(wrapped), unwrap(wrapped.map((byte) => byte ^ 1)));
}
const wrappedByNode = "6c3e772677181c2b7a6cddab961023c7bab414427c4cc89abaaafd078b073c49";
console.log(
  crypto.createDecipheriv("des3-wrap", Buffer.alloc(24, "abcdefghijklmnopq"), null).update(wrappedByNode, "hex"),
);
for (let nonceLength = 7; nonceLength <= 13; nonceLength++) {
  const cipher = crypto.createCipheriv("aes-128-ccm", bytes(16, 1), bytes(nonceLength, 2), {
    authTagLength: 30 - 2 * nonceLength,
  });
  console.log(digest(cipher.update(bytes(40, 3))), cipher.final(), cipher.getAuthTag());
}
console.log(digest(crypto.createCipheriv("aes-128-ctr", bytes(16, 1), Buffer.alloc(16, 255)).update(bytes(300, 3))));
