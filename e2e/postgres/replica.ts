import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { ENTRY } from "../../src/config/package.js";

export interface Replica {
  url: string;
  /** Each line that it has logged, unless `keepLog` was off. */
  log: string[];
  /** Sends SIGTERM, and resolves with the exit code. */
  stop(): Promise<number | null>;
}

/** The built `cortex serve` on a free loopback port. `env` is all that it gets, and names the database. */
export async function startReplica(env: NodeJS.ProcessEnv, { keepLog = true } = {}): Promise<Replica> {
  const child = spawn(process.execPath, [ENTRY, "serve"], {
    env: { ...env, CORTEX_HTTP_PORT: "0" },
    stdio: ["ignore", "ignore", "pipe"],
  });
  const closed = once(child, "close").then(() => child.exitCode);
  const log: string[] = [];
  let listening = false;
  const url = await new Promise<string>((resolve, reject) => {
    createInterface(child.stderr).on("line", (line) => {
      if (keepLog || !listening) log.push(line);
      if (listening || !line.includes('"listening"')) return;
      listening = true;
      resolve(JSON.parse(line).url);
    });
    closed.then(() => reject(new Error(`cortex serve ended:\n${log.join("\n")}`)), reject);
  });
  return {
    url,
    log,
    stop() {
      child.kill("SIGTERM");
      return closed;
    },
  };
}
