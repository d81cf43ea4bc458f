import { type ChildProcessWithoutNullStreams, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, realpathSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { PACKAGE_ROOT } from "../../src/config/package.js";
import { resolvePaths } from "../../src/config/paths.js";
import { readRuntimeRecord } from "../../src/plugin-kit/record.js";

export interface Repository {
  folder: string;
  scopeId: string;
}

/** A throw-away home with its own copy of the package, whose path tells its processes from all others. */
export class Machine {
  readonly home = realpathSync(mkdtempSync(join(tmpdir(), "cortex-soak-")));
  readonly entry = join(this.home, "package/dist/cli/main.js");
  readonly env = {
    PATH: process.env.PATH ?? "",
    HOME: this.home,
    CORTEX_HOME: join(this.home, "cortex"),
    CORTEX_HTTP_PORT: "0",
    CORTEX_RUNTIME_IDLE_SECONDS: "10",
  };
  readonly paths = resolvePaths(this.env);
  /** The commands, hook scripts, MCP servers and hosts that are running now. */
  readonly children = new Set<ChildProcessWithoutNullStreams>();

  constructor() {
    for (const name of ["dist", "plugins", "package.json"]) {
      cpSync(join(PACKAGE_ROOT, name), join(this.home, "package", name), { recursive: true });
    }
    symlinkSync(join(PACKAGE_ROOT, "node_modules"), join(this.home, "package/node_modules"));
  }

  repository(name: string): Repository {
    const folder = join(this.home, name);
    mkdirSync(folder);
    execFileSync("git", ["init", "-q"], { cwd: folder, env: this.env });
    execFileSync("git", ["remote", "add", "origin", `https://git.example/team/${name}`], {
      cwd: folder,
      env: this.env,
    });
    return { folder, scopeId: `git:git.example/team/${name}` };
  }

  spawn(command: string, args: string[], cwd: string): ChildProcessWithoutNullStreams {
    const child = spawn(command, args, { cwd, env: this.env });
    child.stdin.on("error", () => undefined);
    child.stderr.resume();
    this.children.add(child);
    return child.on("exit", () => this.children.delete(child));
  }

  /** The output; `undefined` when the command failed or was killed. */
  async run(command: string, args: string[], cwd = this.home, input = ""): Promise<string | undefined> {
    const child = this.spawn(command, args, cwd);
    child.stdin.end(input);
    const [output, [code]] = await Promise.all([text(child.stdout), once(child, "close")]);
    return code === 0 ? output : undefined;
  }

  cortex(args: string[], cwd?: string): Promise<string | undefined> {
    return this.run(process.execPath, [this.entry, ...args], cwd);
  }

  /** Every process that runs a file of this home, whoever started it. */
  processes(): { pid: number; megabytes: number }[] {
    const lines = execFileSync("ps", ["-axww", "-o", "pid=,rss=,args="], { encoding: "utf8" }).split("\n");
    return lines
      .filter((line) => line.includes(`${this.home}/`))
      .map((line) => line.trim().split(/\s+/).map(Number))
      .map(([pid = 0, kilobytes = 0]) => ({ pid, megabytes: (kilobytes * 1024) / 1e6 }));
  }

  runtime(): { pid: number; megabytes: number } | undefined {
    const recorded = Number(readRuntimeRecord(this.paths)?.pid);
    return this.processes().find(({ pid }) => pid === recorded);
  }
}
