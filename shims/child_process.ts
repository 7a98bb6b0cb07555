import { ChildProcess } from "internal/child_process/child";
import { exec, execFile } from "internal/child_process/exec";
import { fork, spawn } from "internal/child_process/spawn";
import { execFileSync, execSync, spawnSync } from "internal/child_process/sync";

export default { ChildProcess, exec, execFile, execFileSync, execSync, fork, spawn, spawnSync };
