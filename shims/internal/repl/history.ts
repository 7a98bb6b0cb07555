// Keeps the history in a file, newest entry first, which real Node reads too.

import fs from "fs";
import { join } from "internal/path/posix";
import type { REPLServer } from "internal/repl/server";
import os from "os";

const NOT_PERSISTED = "REPL session history will not be persisted.";
const HOW_TO_ENABLE =
  "Persistent history support disabled. Set the NODE_REPL_HISTORY environment\n" +
  "variable to a valid, user-writable path to enable.";

export class HistoryFile {
  readonly #repl: REPLServer;
  #owesExplanation = false;

  constructor(repl: REPLServer) {
    this.#repl = repl;
  }

  /** A blank `given` turns the file off. */
  open(given: string | undefined): void {
    const repl = this.#repl;
    let path = given?.trim();
    this.#owesExplanation = true;
    if (path === "") return;
    try {
      path ??= join(os.homedir(), ".node_repl_history");
      fs.appendFileSync(path, "", { mode: 0o600 });
      const entries = (fs.readFileSync(path, "utf8") as string).split(/\r?\n/).filter(Boolean);
      repl.history = entries.slice(0, repl.historySize);
    } catch {
      const problem = path === undefined ? "get the home directory" : "open history file";
      return this.#say(`Error: Could not ${problem}.\n${NOT_PERSISTED}`);
    }
    const save = (history: string[]): void => {
      try {
        fs.writeFileSync(path, history.join("\n"));
      } catch {
        repl.off("history", save).output.write(`\nError: Could not write history file.\n${NOT_PERSISTED}`);
      }
    };
    this.#owesExplanation = false;
    repl.on("history", save);
  }

  /** The first time that the user looks for a history that was not kept, says why. */
  explainIfEmpty(): void {
    if (this.#owesExplanation && this.#repl.history.length === 0) this.#say(HOW_TO_ENABLE);
    this.#owesExplanation = false;
  }

  #say(message: string): void {
    this.#repl._writeToOutput(`\n${message}\n`);
    this.#repl._refreshLine();
  }
}
