import { spawn } from "node:child_process";
import { resolvePaths } from "../config/paths.js";
import type { Environment } from "../system/environment.js";
import { CortexError, messageOf } from "../system/errors.js";
import { connect, type RunningRuntime } from "./connect.js";

/** One program's loaders, debugger, unchecked certificates, repository, scope, profile and capture. */
const OF_ONE_PROGRAM =
  /^(NODE_.*|GIT_(DIR|COMMON_DIR|WORK_TREE|INDEX_FILE|PREFIX)|CORTEX_(SCOPE_ID|PROFILE|DISABLE|CAPTURE_.*))$/;
const OF_THE_NETWORK = /^NODE_(EXTRA_CA_CERTS|USE_SYSTEM_CA|USE_ENV_PROXY)$/;

/** The runtime serves every program of a home, so it must not inherit what belongs to the one that starts it. */
export const sharedEnvironment = (env: Environment): Environment =>
  Object.fromEntries(Object.entries(env).filter(([name]) => !OF_ONE_PROGRAM.test(name) || OF_THE_NETWORK.test(name)));

/** Starts the runtime through the `cortex` command. A host may be unable to do that itself: it may not even be Node. */
export class Launcher {
  /** The start that is under way, which all callers share. */
  starting?: Promise<void>;

  constructor(
    private readonly command: readonly string[],
    private readonly env: Environment = process.env,
  ) {}

  /** Resolves once a runtime answers, and rejects with the reason why none does. */
  start(): Promise<void> {
    this.starting ??= this.run(["ensure"])
      .then(() => undefined)
      .catch((error) => {
        throw new CortexError("unavailable", `the runtime could not be started: ${messageOf(error)}`);
      })
      .finally(() => (this.starting = undefined));
    return this.starting;
  }

  /** Finds the runtime, or else starts it. `limit` bounds the handshakes; a start always runs to its end. */
  async reach(limit: number | AbortSignal, mayStart = true): Promise<RunningRuntime> {
    const find = () => connect(resolvePaths(this.env), limit);
    const runtime = (await find()) ?? (mayStart && (await this.start().then(find)));
    if (!runtime) throw new CortexError("unavailable", 'no runtime answers; run "cortex doctor"');
    return runtime;
  }

  /** Leaves a plugin's failure for `cortex doctor`, with or without a runtime. Never throws. */
  logFailure(host: string, error: unknown): void {
    this.run(["log-failure", `${host} plugin`, messageOf(error)]).catch(() => undefined);
  }

  /** For a tool call that the runtime did not answer: why the approved rules refuse it, if they do. Never throws. */
  async ruleAgainst(host: string, payload: object): Promise<string | undefined> {
    try {
      const args = ["check-rules", host, String(process.pid)];
      return JSON.parse(await this.run(args, JSON.stringify(payload), this.hostsEnvironment())).block;
    } catch (error) {
      this.logFailure(host, `approved rules could not be checked: ${messageOf(error)}`);
      return undefined;
    }
  }

  /** Keeps the prompt or the reply of an event that the runtime missed, and replaces a hung one. Outlives the host. */
  recover(missed?: { host: string; payload: object }): void {
    const [program = "", ...rest] = [...this.command, "recover", ...(missed ? [missed.host] : [])];
    const env = this.hostsEnvironment();
    const child = spawn(program, rest, { env, detached: true, windowsHide: true, stdio: ["pipe", "ignore", "ignore"] });
    child.on("error", () => undefined).unref();
    child.stdin.on("error", () => undefined).end(missed && JSON.stringify(missed.payload));
  }

  /** For a command that answers for this host alone, and so gets the host's scope and settings. */
  private hostsEnvironment(): Environment {
    const own = Object.entries(this.env).filter(([name]) => name.startsWith("CORTEX_"));
    return { ...sharedEnvironment(this.env), ...Object.fromEntries(own) };
  }

  private run(args: string[], input = "", env = sharedEnvironment(this.env)): Promise<string> {
    const [program = "", ...rest] = [...this.command, ...args];
    return new Promise((resolve, reject) => {
      let [output, complaint] = ["", ""];
      // Detached, so that the Ctrl-C which interrupts the host's turn does not end the command too.
      const child = spawn(program, rest, { env, detached: true, windowsHide: true });
      child.stdin.on("error", () => undefined).end(input);
      child.stdout.setEncoding("utf8").on("data", (chunk) => (output += chunk));
      child.stderr.on("data", (chunk) => (complaint += chunk));
      child.on("error", reject);
      child.on("close", (code) =>
        code === 0 ? resolve(output) : reject(new Error(complaint.trim() || `exit code ${code}`)),
      );
    });
  }
}
