const { generateKeyPairSync, X509Certificate } = require("node:crypto");

const certificate = new X509Certificate(require("node:fs").readFileSync(`${__dirname}/fixtures/cert.pem`));
console.log(certificate, certificate.ca, new X509Certificate(certificate.raw).toString());
console.log(["a.example.test", "example.test", "a.b.example.test"].map((host) => certificate.checkHost(host)));
console.log(certificate.checkIP("127.0.0.1"), certificate.checkIP("::1"), certificate.checkEmail("a@EXAMPLE.test"));
const other = generateKeyPairSync("ec", { namedCurve: "P-256" });
console.log(
  certificate.verify(certificate.publicKey),
  certificate.verify(other.publicKey),
  certificate.checkPrivateKey(other.privateKey),
);
