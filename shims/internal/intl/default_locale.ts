import { process } from "internal/process/object";

let locale: string | undefined;

/** The language tag for a POSIX setting such as `LANG=de_DE.UTF-8`. */
export function defaultLocale(): string {
  if (locale !== undefined) return locale;
  const { LC_ALL, LC_MESSAGES, LANG } = process.env;
  const [, language, region] = /^([a-z]{2,3})(?:[_-]([A-Z]{2}))?(?:[.@]|$)/.exec(
    LC_ALL || LC_MESSAGES || LANG || "",
  ) ?? ["", "en", "US"];
  return (locale = region ? `${language}-${region}` : language);
}
