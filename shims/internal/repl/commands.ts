// The commands that start with a dot.

import fs from "fs";
import { ERR_MISSING_ARGS } from "internal/errors";
import type { REPLServer } from "internal/repl/server";

export interface Command {
  help?: string;
  action(this: REPLServer, argument: string): void;
}

/** `act` is given the file's name, and returns what to say. */
function withFile(verb: string, act: (repl: REPLServer, file: string) => string | undefined): Command["action"] {
  return function (file) {
    let message: string | undefined;
    try {
      message = file === "" ? new ERR_MISSING_ARGS("file").message : act(this, file);
    } catch {
      message = `Failed to ${verb}: ${file}`;
    }
    if (message === undefined) return;
    this.output.write(`${message}\n`);
    this.displayPrompt();
  };
}

export function defineUsualCommands(repl: REPLServer): void {
  repl.defineCommand("break", {
    help: "Sometimes you get stuck, this gets you out",
    action() {
      this.clearBufferedCommand();
      this.displayPrompt();
    },
  });
  repl.defineCommand("clear", {
    help: repl.useGlobal ? "Alias for .break" : "Break, and also clear the local context",
    action() {
      this.clearBufferedCommand();
      if (!this.useGlobal) {
        this.output.write("Clearing context...\n");
        this.resetContext();
      }
      this.displayPrompt();
    },
  });
  repl.defineCommand("exit", { help: "Exit the REPL", action: () => repl.close() });
  repl.defineCommand("help", {
    help: "Print this help message",
    action() {
      const names = Object.keys(this.commands).sort();
      const width = Math.max(...names.map((name) => name.length)) + 3;
      for (const name of names)
        this.output.write(`${`.${name.padEnd(width)}${this.commands[name].help ?? ""}`.trimEnd()}\n`);
      this.output.write("\nPress Ctrl+C to abort current expression, Ctrl+D to exit the REPL\n");
      this.displayPrompt();
    },
  });
  repl.defineCommand("save", {
    help: "Save all evaluated commands in this REPL session to a file",
    action: withFile("save", ({ lines }, file) => {
      fs.writeFileSync(file, lines.join("\n"));
      return `Session saved to: ${file}`;
    }),
  });
  repl.defineCommand("load", {
    help: "Load JS from a file into the REPL session",
    action: withFile("load", (server, file) => {
      if (!fs.statSync(file)!.isFile()) return `Failed to load: ${file} is not a valid file`;
      const source = fs.readFileSync(file, "utf8") as string;
      if (server.terminal) server.output.write(`${source}\n`);
      server.submit(source);
      return undefined;
    }),
  });
  if (!repl.terminal) return;
  repl.defineCommand("editor", {
    help: "Enter editor mode",
    action() {
      this.editorMode = true;
      this._prompt = "";
      this.output.write("// Entering editor mode (Ctrl+D to finish, Ctrl+C to cancel)\n");
    },
  });
}
