const url = require("node:url");

function attempt(label, action) {
  try {
    console.log(label, action());
  } catch (error) {
    console.log(label, error.name, error.code, error.message);
  }
}

const inputs = [
  "HTTP://User:p@ss@Exämple.COM:80/a/../b c?q=é#h h",
  "http://0x7f.1:8080\\x",
  "http://[::ffff:1.2.3.4]/",
  "data:text/plain,a b",
  "blob:https://a.example/id",
  "file:///C:/a/%2e%2E/b",
  "file://host/share",
  "web+demo:/.//path",
  "git+ssh://git@host/a^b|c",
  "http://a.example/a^b?c^d",
  "../up?x",
  "///other",
  "http://exa mple/",
];
for (const input of inputs) attempt(input, () => new URL(input, "https://base.example/dir/file"));

const changes = {
  protocol: "ws",
  username: "a:b",
  password: "ü",
  host: "b.example:1",
  port: "443x",
  pathname: "/?#",
  search: "a b#",
  hash: "#",
};
const edited = new URL("https://a.example/p?q=1#h");
for (const [name, value] of Object.entries(changes)) console.log(Object.assign(edited, { [name]: value }).href);

console.log(Object.assign(new URL("demo:/a?q"), { pathname: "//not-a-host" }).href);

const { searchParams } = edited;
for (const [name, value] of [
  ["z", "1 2"],
  ["a", "&\ud800"],
  ["z", "~*"],
])
  searchParams.append(name, value);
searchParams.sort();
searchParams.delete("z", "1 2");
console.log(edited.href, searchParams, searchParams.keys());
edited.search = "?n=%zz%E2%82%AC+";
console.log([...searchParams]);

for (const path of ["/a b/c#d?e%f\\g\n", "/dir/", "/é/[x]^~"]) {
  const { href } = url.pathToFileURL(path);
  console.log(href, url.fileURLToPath(href) === path);
}
for (const href of ["file://host/a", "file:///a%2Fb", "http://a/"]) attempt(href, () => url.fileURLToPath(href));
console.log(url.domainToASCII("español.com"), url.domainToUnicode("xn--espaol-zwa.com"), url.urlToHttpOptions(edited));
