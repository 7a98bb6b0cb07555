// The shell, readline and the REPL in a real terminal, which tmux provides.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { describe, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { inScratch, nodecell } from "./support/run.mjs";

const PATIENCE = 20_000;

/** Each step is keys, by tmux's names or as text, and then how the screen must come to end. */
function session(name, steps, files = {}) {
  it(name, () =>
    inScratch(undefined, async (cwd) => {
      for (const [file, text] of Object.entries(files)) fs.writeFileSync(path.join(cwd, file), text);
      const socket = path.join(cwd, "../tmux");
      const tmux = (...args) =>
        execFileSync("tmux", ["-u", "-f/dev/null", "-S", socket, ...args], { encoding: "utf8" });
      tmux("new-session", "-d", "-x", "60", "-y", "40", "-c", cwd, nodecell, "sh");
      try {
        for (const step of [["/app $"], ...steps]) {
          if (step.length > 1) tmux("send-keys", ...step.slice(0, -1));
          const screen = () => tmux("capture-pane", "-p").trimEnd();
          for (const end = Date.now() + PATIENCE; !screen().endsWith(step.at(-1)) && Date.now() < end;) await sleep(10);
          assert.ok(screen().endsWith(step.at(-1)), `${JSON.stringify(step)} left:\n${screen()}`);
        }
      } finally {
        tmux("kill-server");
      }
    }),
  );
}

const MENU = `
const readline = require("readline");
const choices = ["red", "green", "blue"];
const rl = readline.createInterface({ input: process.stdin, terminal: true });
let at = 0;
const draw = () => console.log(choices.map((choice, index) => (index === at ? "> " : "  ") + choice).join("\\n"));
process.stdin.on("keypress", (_, { name }) => {
  at += { down: 1, up: -1 }[name] ?? 0;
  readline.moveCursor(process.stdout, 0, -choices.length);
  readline.clearScreenDown(process.stdout);
  if (name !== "return") return draw();
  console.log("chose", choices[at]);
  rl.close();
});
draw();`;

describe("terminal", { concurrency: 2 }, () => {
  session("editing and history", [
    [
      "echo helo wrld",
      "Left",
      "Left",
      "Left",
      "o",
      "M-b",
      "M-b",
      "Right",
      "Right",
      "l",
      "Enter",
      "\nhello world\n/app $",
    ],
    ["Up", "C-w", "again", "Enter", "\nhello again\n/app $"],
    ["C-r", "world", "Enter", "\nhello world\n/app $"],
    [`echo ${"a".repeat(60)}`, "Home", "M-f", " b", "Enter", `\nb ${"a".repeat(58)}\naa\n/app $`],
    ["if true", "Enter", "then echo yes; fi", "Enter", "> then echo yes; fi\nyes\n/app $"],
  ]);
  session(
    "completion",
    [
      ["sha256", "Tab", "n", "Tab", "$ sha256sum notes\\"],
      ["Tab", "notes 1  notes 2\n/app $ sha256sum notes\\"],
    ],
    { "notes 1": "", "notes 2": "" },
  );
  session("Ctrl+C stops the job and spares the shell", [
    [`node -e "console.log('busy'); for(;;);"; echo no`, "Enter", "\nbusy"],
    ["C-c", "^C\n/app $"],
    ["echo $?; while :; do :; done", "Enter", "\n130"],
    ["C-c", "^C\n/app $"],
    ["echo $?", "Enter", "\n130\n/app $"],
  ]);
  session("jobs", [
    ["sleep 99 &", "Enter", "\n/app $"],
    ["jobs", "Enter", "[1]+  Running                 sleep 99 &\n/app $"],
    ["kill %1; wait %1; echo $?", "Enter", "\n143\n/app $"],
  ]);
  session(
    "an arrow-key menu returns to the shell by itself",
    [
      ["node menu.js", "Enter", "> red\n  green\n  blue"],
      ["Down", "Down", "Up", "  red\n> green\n  blue"],
      ["Enter", "node menu.js\nchose green\n/app $"],
    ],
    { "menu.js": MENU },
  );
  session("the REPL", [
    ["node", "Enter", "information.\n>"],
    ["const twice = async (n) => {", "Enter", "return n * 2 }", "Enter", "| return n * 2 }\nundefined\n>"],
    ["await twice(21)", "Enter", "\n42\n>"],
    ["Math.floo", "Tab", "> Math.floor"],
    ["C-u", "console.log('busy'); for (;;) {}", "Enter", "\nbusy"],
    ["C-c", "code: 'ERR_SCRIPT_EXECUTION_INTERRUPTED'\n}\n>"],
    ["C-d", "\n/app $"],
  ]);
});
