for (const Parent of [Intl.DateTimeFormat, Intl.NumberFormat, Intl.Collator]) {
  const child = Object.create(Parent.prototype);
  const returned = Parent.call(child, "de", { timeZone: "UTC" });
  console.log(Parent.name, returned === child, Object.getOwnPropertySymbols(child));
  console.log(returned.resolvedOptions().locale, returned.format?.(1234.5), Parent("fr").resolvedOptions().locale);
}
