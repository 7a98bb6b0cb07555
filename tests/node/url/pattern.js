const patterns = [
  [{ pathname: "/books/:id(\\d+)/:section?" }],
  ["https://{:sub.}?a.example/*"],
  ["/BOOKS/:rest+", "https://a.example", { ignoreCase: true }],
];
for (const args of patterns) {
  const pattern = new URLPattern(...args);
  console.log(pattern.protocol, pattern.hostname, pattern.pathname, pattern.hasRegExpGroups);
  for (const url of ["https://a.example/books/12", "https://www.a.example/books/1/é?q", "not a URL"]) {
    const result = pattern.exec(url);
    console.log(pattern.test(url), result?.hostname, Object.entries(result?.pathname.groups ?? {}).sort());
  }
}
for (const input of ["/relative", { pathname: "(" }, 1]) {
  try {
    console.log(new URLPattern(input));
  } catch (error) {
    console.log(error.code);
  }
}
