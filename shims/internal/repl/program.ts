// `node -i`, and `node` alone at a terminal.

import { programs } from "internal/cli/programs";
import { getOption } from "internal/options";
import { process } from "internal/process/object";
import { exit } from "internal/process/exit";
import { writeStandard } from "internal/process/stdio";
import { REPL_MODE_SLOPPY, REPL_MODE_STRICT } from "internal/repl/evaluator";
import { kStandalone, REPLServer, writer } from "internal/repl/server";
import { inspect } from "internal/util/inspect";
import repl from "repl";

const USUAL_HISTORY_SIZE = 1000;
const BAD_USAGE = 9;

programs.repl = () => {
  const { env } = process;
  if (getOption("--input-type")) {
    writeStandard(2, "Cannot specify --input-type for REPL\n");
    exit(BAD_USAGE);
  }
  writeStandard(1, `Welcome to Node.js ${process.version}.\nType ".help" for more information.\n`);
  const server = new REPLServer({
    [kStandalone]: true,
    useGlobal: true,
    breakEvalOnSigint: true,
    terminal: Number(env.NODE_NO_READLINE) ? false : undefined,
    replMode: env.NODE_REPL_MODE?.trim().toLowerCase() === "strict" ? REPL_MODE_STRICT : REPL_MODE_SLOPPY,
    historySize: Number(env.NODE_REPL_HISTORY_SIZE) > 0 ? Number(env.NODE_REPL_HISTORY_SIZE) : USUAL_HISTORY_SIZE,
  });
  Object.assign(repl, { repl: server });
  Object.defineProperty(inspect, "replDefaults", {
    get: () => writer.options,
    set(options: object) {
      Object.assign(writer.options, options);
    },
    enumerable: true,
    configurable: true,
  });
  if (server.terminal) server.setupHistory(env.NODE_REPL_HISTORY);
  server.on("exit", () => exit());
};
