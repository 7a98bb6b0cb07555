import { isRightToLeft, week, withLikelySubtags } from "binding:intl";
import { HOUR_CYCLES } from "internal/intl/date_pattern";
import { canonicalTag, joinTag, type Keywords, splitTag } from "internal/intl/negotiation";
import { defined, OptionReader } from "internal/intl/options";

function subtagsOf(base: string): Record<"language" | "script" | "region" | "variants", string | undefined> {
  const [, language, script, region, variants] =
    /^(\w+)(?:-([A-Z][a-z]{3}))?(?:-([A-Z]{2}|\d{3})\b)?(?:-(.+))?$/.exec(base) ?? [];
  return { language, script, region, variants };
}

export class Locale {
  readonly #tag: string;
  readonly #base: string;
  readonly #keywords: Keywords;

  constructor(input: string | Locale, options: unknown = undefined) {
    if (typeof input !== "string" && Object(input) !== input) {
      throw new TypeError("First argument to Intl.Locale constructor can't be empty or missing");
    }
    const given = canonicalTag(`${input}`);
    const read = new OptionReader(options, "Locale");
    const { base, keywords } = splitTag(given);
    const subtags = Object.entries(subtagsOf(base)).map(([name, subtag]) => read.text(name) ?? subtag);
    const overrides = defined({
      ca: read.keyword("calendar"),
      co: read.keyword("collation"),
      hc: read.choice("hourCycle", HOUR_CYCLES),
      kf: read.choice("caseFirst", ["upper", "lower", "false"]),
      kn: read.flag("numeric")?.toString(),
      nu: read.keyword("numberingSystem"),
    });
    const otherExtensions = given.slice(base.length).replace(/^((?:-[^x](?:-\w{2,})+)*?)-u(?:-\w{2,8})+/, "$1");
    const rebuilt = joinTag(subtags.filter((subtag) => subtag !== undefined).join("-"), { ...keywords, ...overrides });
    this.#tag = canonicalTag(rebuilt + otherExtensions);
    ({ base: this.#base, keywords: this.#keywords } = splitTag(this.#tag));
  }

  toString(): string {
    return this.#tag;
  }

  maximize(): Locale {
    return new Locale(withLikelySubtags(this.#tag, true));
  }

  minimize(): Locale {
    return new Locale(withLikelySubtags(this.#tag, false));
  }

  get baseName(): string {
    return this.#base;
  }

  get language(): string | undefined {
    return subtagsOf(this.#base).language;
  }

  get script(): string | undefined {
    return subtagsOf(this.#base).script;
  }

  get region(): string | undefined {
    return subtagsOf(this.#base).region;
  }

  get calendar(): string | undefined {
    return this.#keywords.ca;
  }

  get caseFirst(): string | undefined {
    return this.#keywords.kf;
  }

  get collation(): string | undefined {
    return this.#keywords.co;
  }

  get hourCycle(): string | undefined {
    return this.#keywords.hc;
  }

  get numeric(): boolean {
    return this.#keywords.kn === "true";
  }

  get numberingSystem(): string | undefined {
    return this.#keywords.nu;
  }

  get textInfo(): object {
    return this.getTextInfo();
  }

  get weekInfo(): object {
    return this.getWeekInfo();
  }

  getTextInfo(): { direction: string } {
    return { direction: isRightToLeft(this.#tag) ? "rtl" : "ltr" };
  }

  getWeekInfo(): { firstDay: number; weekend: number[] } {
    const [firstDay, ...weekend] = week(this.#tag);
    return { firstDay, weekend: weekend.sort((a, b) => a - b) };
  }
}
