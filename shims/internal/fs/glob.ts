// `fs.glob`: walks only the directories that a pattern can match.

import * as binding from "binding:fs";
import { ERR_INVALID_ARG_TYPE } from "internal/errors";
import { toPath } from "internal/fs/arguments";
import { constants } from "internal/fs/constants";
import { type Dirent, direntOf, typeOf } from "internal/fs/stats";
import { compileGlob, GLOBSTAR, matchesCompiled, matchesSegment, type Segment } from "internal/path/glob";
import { basename, dirname, join, resolve } from "internal/path/posix";
import { assertObject, assertString, assertStringArray } from "internal/validate";

const { S_IFDIR, S_IFLNK } = constants;

export type Match = string | Dirent;

class Search {
  #root: string;
  #withTypes: boolean;
  #excluded: Segment[][] = [];
  #excludes: Function | undefined;
  #found = new Set<string>();
  #listings = new Map<string, (string | number)[]>();

  constructor({ cwd, exclude, withFileTypes }: Record<string, unknown>) {
    this.#root = cwd == null ? "." : toPath(cwd, "options.cwd");
    this.#withTypes = !!withFileTypes;
    if (typeof exclude === "function") this.#excludes = exclude;
    else if (Array.isArray(exclude)) {
      assertStringArray(exclude, "options.exclude");
      const root = resolve(this.#root).replace(/\/$/, "").split("/");
      const anchored = (segments: Segment[]): Segment[] =>
        segments[0] === "" ? segments : [...root, ...segments.filter((part) => part !== ".")];
      this.#excluded = exclude.flatMap((pattern) => compileGlob(pattern)).map(anchored);
    } else if (exclude != null) throw new ERR_INVALID_ARG_TYPE("options.exclude", ["string[]", "function"], exclude);
  }

  *run(patterns: Segment[][]): Generator<Match> {
    for (const segments of patterns) {
      const isRooted = segments[0] === "" && segments.length > 1;
      if (segments.length > 1 || segments[0] !== "")
        yield* this.#walk(isRooted ? "/" : ".", S_IFDIR, segments, Number(isRooted), new Set());
    }
  }

  #locate(path: string): string {
    return path[0] === "/" ? path : join(this.#root, path);
  }

  #describe(path: string, type: number): Match {
    if (!this.#withTypes) return path;
    const location = this.#locate(path);
    return direntOf(basename(location), type, dirname(location));
  }

  #isExcluded(path: string, type: number): boolean {
    if (this.#excludes) {
      const name = basename(path);
      return !!(
        this.#excludes(this.#describe(path, type)) ||
        (!this.#withTypes && name !== path && this.#excludes(name))
      );
    }
    if (this.#excluded.length === 0) return false;
    const absolute = resolve(this.#locate(path));
    return matchesCompiled(type === S_IFDIR ? `${absolute}/` : absolute, this.#excluded);
  }

  #isDirectory(path: string, type: number): boolean {
    return type === S_IFDIR || (type === S_IFLNK && typeOf(this.#locate(path), true) === S_IFDIR);
  }

  /** Names and types in turn. A directory that cannot be read has none. */
  #list(path: string): (string | number)[] {
    let list = this.#listings.get(path);
    if (!list) {
      const result = binding.readDirectory(this.#locate(path), true);
      this.#listings.set(path, (list = typeof result === "number" ? [] : result));
    }
    return list;
  }

  /** `path` has matched the segments before `index`. */
  *#walk(path: string, type: number, segments: Segment[], index: number, visited: Set<string>): Generator<Match> {
    if (index === segments.length) {
      if (!this.#found.has(path)) yield this.#describe(path, type);
      return void this.#found.add(path);
    }
    const key = `${index}:${path}`;
    if (visited.has(key) || !this.#isDirectory(path, type)) return;
    visited.add(key);
    const segment = segments[index];
    if (typeof segment === "string") {
      const child = segment === "" ? path : join(path, segment);
      const childType = typeOf(this.#locate(child), false);
      if (childType > 0 && (child === path || !this.#isExcluded(child, childType)))
        yield* this.#walk(child, childType, segments, index + 1, visited);
      return;
    }
    if (segment === GLOBSTAR) yield* this.#walk(path, type, segments, index + 1, visited);
    const list = this.#list(path);
    const prefix = path === "." ? "" : path === "/" ? path : `${path}/`;
    const isLast = index === segments.length - 1;
    for (let at = 0; at < list.length; at += 2) {
      const childType = list[at + 1] as number;
      if (!isLast && childType !== S_IFDIR && childType !== S_IFLNK) continue;
      if (!matchesSegment(segment, list[at] as string)) continue;
      const child = prefix + list[at];
      if (this.#isExcluded(child, childType)) continue;
      // `**` stops at a symlink, and one that starts a pattern does not even look inside.
      if (segment === GLOBSTAR && childType === S_IFDIR) yield* this.#walk(child, childType, segments, index, visited);
      else if (segment !== GLOBSTAR || index > 0 || isLast)
        yield* this.#walk(child, childType, segments, index + 1, visited);
    }
  }
}

export function searchFiles(patterns: unknown, options: unknown = {}): Generator<Match> {
  assertObject(options, "options");
  const search = new Search(options);
  if (typeof patterns === "object") assertStringArray(patterns, "patterns");
  else assertString(patterns, "patterns");
  return search.run([patterns].flat().flatMap((pattern) => compileGlob(pattern)));
}
