const date = new Date("2024-03-09T08:05:03.045Z");
const optionSets = [
  {},
  { dateStyle: "full" },
  { dateStyle: "long", timeStyle: "short" },
  { dateStyle: "medium", timeStyle: "medium" },
  { dateStyle: "short" },
  { year: "numeric", month: "long", day: "numeric", weekday: "long" },
  { year: "numeric", month: "short", day: "numeric" },
  {
    year: "numeric",
    month: "2-digit",
    day: "2-digit",
    hour: "2-digit",
    minute: "2-digit",
    second: "2-digit",
    hour12: false,
  },
  { year: "numeric", month: "long" },
  { month: "short", day: "numeric" },
  { month: "long" },
  { weekday: "short" },
  { hour: "numeric", minute: "2-digit" },
  { minute: "2-digit", second: "2-digit", fractionalSecondDigits: 2 },
];
for (const locale of ["en-US", "en-GB", "de-DE", "fr-FR", "pt-BR", "ja-JP"]) {
  for (const options of optionSets) console.log(locale, date.toLocaleString(locale, { timeZone: "UTC", ...options }));
}
for (const timeZoneName of ["short", "long", "shortOffset", "longOffset"]) {
  for (const timeZone of ["UTC", "america/los_angeles", "Asia/Kathmandu", "-03:30"]) {
    console.log(date.toLocaleTimeString("en", { timeZone, timeZoneName }));
  }
}
const format = Intl.DateTimeFormat("en", {
  timeZone: "Europe/Paris",
  hour: "numeric",
  era: "short",
  year: "2-digit",
  month: "numeric",
  day: "numeric",
});
console.log(format.formatToParts(date), format.resolvedOptions());

for (const zone of ["America/New_York", "Australia/Lord_Howe", "UTC"]) {
  process.env.TZ = zone;
  // The first is in the hour that New York skips, and the second in the one that it repeats.
  const moments = [new Date(2024, 2, 10, 2, 30), new Date(2024, 10, 3, 1, 30), new Date("2024-07-01T12:00")];
  for (const moment of moments)
    console.log(moment.toISOString(), moment.getTimezoneOffset(), `${moment}`, moment.toLocaleString("en"));
  console.log(Intl.DateTimeFormat().resolvedOptions().timeZone);
}
