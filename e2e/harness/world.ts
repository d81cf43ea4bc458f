import { type ChildProcessWithoutNullStreams, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { ScriptedModel } from "./model.js";
import { freePort } from "./ports.js";

const CORTEX = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));

export interface ProcessOptions {
  cwd?: string;
  /** Added to the world's environment. */
  env?: Record<string, string>;
  input?: string;
}

export interface Exit {
  code: number | null;
  stdout: string;
  stderr: string;
}

export interface WorldOptions {
  /** Cortex's user config. */
  config?: Record<string, unknown>;
  /** The name of the home folder, to try one with spaces and quotes. */
  homeName?: string;
}

/** A throw-away machine: a home, an empty environment, a model on loopback, and the processes started in it. */
export class World {
  readonly home: string;
  readonly cortexHome: string;
  readonly env: Record<string, string>;
  private readonly children = new Set<ChildProcessWithoutNullStreams>();

  private constructor(
    readonly root: string,
    readonly model: ScriptedModel,
    /** Where Cortex listens. */
    readonly port: number,
    homeName: string,
  ) {
    this.home = join(root, homeName);
    this.cortexHome = join(this.home, "cortex");
    this.env = {
      PATH: `${dirname(process.execPath)}:/usr/local/bin:/usr/bin:/bin`,
      HOME: this.home,
      CORTEX_HOME: this.cortexHome,
      // Codex refuses to set itself up in a home that is inside TMPDIR.
      TMPDIR: join(root, "tmp"),
      SHELL: "/bin/bash",
      LANG: "C.UTF-8",
    };
    mkdirSync(join(root, "tmp"));
  }

  static async create({ config = {}, homeName = "home" }: WorldOptions = {}): Promise<World> {
    const root = realpathSync(mkdtempSync(join(tmpdir(), "cortex-e2e-")));
    const world = new World(root, await ScriptedModel.start(), await freePort(), homeName);
    world.configure(config);
    return world;
  }

  /** Replaces Cortex's user config, keeping the world's port. */
  configure(config: Record<string, unknown>): void {
    const http = { port: this.port, ...(config.http as object) };
    this.write(join(this.cortexHome, "config.jsonc"), JSON.stringify({ ...config, http }));
  }

  /** Writes a file, relative to the home, and returns its path. */
  write(path: string, content: string): string {
    const file = resolve(this.home, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content);
    return file;
  }

  /** A file's text, relative to the home; `undefined` when there is none. */
  read(path: string): string | undefined {
    const file = resolve(this.home, path);
    return existsSync(file) ? readFileSync(file, "utf8") : undefined;
  }

  /** Makes a git repository with one commit and a remote that is never contacted, and returns its path. */
  repo(name: string, files: Record<string, string> = {}, remote = `https://git.example/team/${name}.git`): string {
    const folder = join(this.root, "repos", name);
    mkdirSync(folder, { recursive: true });
    for (const [path, content] of Object.entries(files)) this.write(join(folder, path), content);
    const git = (...args: string[]) => execFileSync("git", args, { cwd: folder, env: this.env, stdio: "pipe" });
    git("init", "--initial-branch=main");
    git("remote", "add", "origin", remote);
    git("add", ".");
    git("-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "--allow-empty", "-m", "Start");
    return folder;
  }

  /** Starts a process in a group of its own, which ends with the world. */
  spawn(command: string, args: string[], { cwd = this.home, env }: ProcessOptions = {}) {
    const child = spawn(command, args, { cwd, env: { ...this.env, PWD: cwd, ...env }, detached: true });
    child.stdin.on("error", () => {});
    this.children.add(child);
    return child;
  }

  async exec(command: string, args: string[], options: ProcessOptions = {}): Promise<Exit> {
    const child = this.spawn(command, args, options);
    child.stdin.end(options.input);
    const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
    if (child.pid && !signal(-child.pid, 0)) this.children.delete(child);
    return { code, stdout, stderr };
  }

  /** Runs the built `cortex` command. */
  cortex(args: string[], options: ProcessOptions = {}): Promise<Exit> {
    return this.exec(process.execPath, [CORTEX, ...args], options);
  }

  /** The pid that this world's runtime last published. */
  get runtimePid(): number | undefined {
    const pid = this.read(join(this.cortexHome, "runtime"))?.match(/^pid=(\d+)$/m)?.[1];
    return pid ? Number(pid) : undefined;
  }

  async close(): Promise<void> {
    for (const { pid } of this.children) if (pid) signal(-pid, "SIGKILL");
    const runtime = this.runtimePid;
    if (runtime && signal(runtime, "SIGTERM")) {
      for (let waited = 0; waited < 2000 && signal(runtime, 0); waited += 20) await sleep(20);
      signal(runtime, "SIGKILL");
    }
    this.model.close();
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }
}

/** False when the process has already ended. */
function signal(pid: number, name: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, name);
  } catch {
    return false;
  }
}
