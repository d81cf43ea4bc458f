import { mkdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { freePort } from "../ports.js";
import type { WireCall } from "../protocols/protocol.js";
import type { Call } from "../script.js";
import { Terminal } from "../terminal.js";
import type { World } from "../world.js";
import { Driver, hostBinary, option, PLATFORM, type TurnOptions } from "./driver.js";

const binary = () => hostBinary(`opencode-${PLATFORM}/bin/opencode`);

/** `opencode run`, which exits at the first idle. Its models are `scripted/m1` (the default), `m2` and `m3`. */
export class OpenCode extends Driver {
  readonly name = "opencode";
  /** OpenCode's settings, passed in a variable so that its config files hold only what setup wrote. Change freely. */
  // biome-ignore lint/suspicious/noExplicitAny: tests add to it at any depth
  readonly config: Record<string, any>;

  constructor(world: World) {
    super(world);
    const model = () => ({
      modalities: { input: ["text", "image"], output: ["text"] },
      tool_call: true,
      temperature: true,
      limit: { context: 200_000, output: 4000 },
    });
    this.config = {
      model: "scripted/m1",
      autoupdate: false,
      share: "disabled",
      enabled_providers: ["scripted"],
      agent: { title: { disable: true } },
      provider: {
        scripted: {
          npm: "@ai-sdk/openai-compatible",
          options: { baseURL: `${world.model.url}/v1`, apiKey: "dummy" },
          models: { m1: model(), m2: model(), m3: model() },
        },
      },
    };
    this.skipPluginInstall(join(world.home, ".config/opencode"));
  }

  /** OpenCode installs its plugin types from npm into each config folder, unless they seem to be there. */
  skipPluginInstall(folder: string): void {
    const lock = { packages: { "": { dependencies: { "@opencode-ai/plugin": "*" } } } };
    this.world.write(join(folder, "package-lock.json"), JSON.stringify(lock));
    mkdirSync(join(folder, "node_modules"), { recursive: true });
  }

  protected environment(turn: Pick<TurnOptions, "env">): Record<string, string> {
    return {
      OPENCODE_CONFIG_CONTENT: JSON.stringify(this.config),
      OPENCODE_DISABLE_AUTOUPDATE: "1",
      OPENCODE_DISABLE_MODELS_FETCH: "1",
      OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
      OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
      ...turn.env,
    };
  }

  /** Starts the terminal interface. */
  interactive(cwd: string): Promise<Terminal> {
    return Terminal.open(this.world, [binary()], { cwd, env: this.environment({}) });
  }

  protected async launch(turn: TurnOptions) {
    const args = [
      ...["run", "--format", "json"],
      ...option("--session", turn.resume),
      ...option("--agent", turn.agent),
      ...option("--model", turn.model),
      ...(turn.args ?? []),
    ];
    const env = this.environment(turn);
    const exit = await this.world.exec(binary(), args, { cwd: turn.cwd, env, input: turn.prompt });
    return { ...exit, sessionId: exit.stdout.match(/"sessionID":"([^"]+)"/)?.[1] ?? "" };
  }

  protected translate(call: Call, { cwd }: TurnOptions): WireCall[] {
    switch (call.tool) {
      case "shell":
        return [{ name: "bash", input: { command: call.command, description: "Run a command" } }];
      case "read":
        return [{ name: "read", input: { filePath: resolve(cwd, call.path) } }];
      case "write":
        return [{ name: "write", input: { filePath: resolve(cwd, call.path), content: call.content } }];
      case "edit": {
        const input = { filePath: resolve(cwd, call.path), oldString: call.before, newString: call.after };
        return [{ name: "edit", input }];
      }
      case "todos": {
        const todos = call.items.map(({ text, status }) => ({ content: text, status, priority: "medium" }));
        return [{ name: "todowrite", input: { todos } }];
      }
      case "task": {
        const input = { description: "Sub-task", prompt: call.prompt, subagent_type: call.agent ?? "general" };
        return [{ name: "task", input }];
      }
      case "mcp":
        return [{ name: `${call.server}_${call.name}`, input: call.args }];
      case "native":
        return [{ name: call.name, input: call.args }];
    }
  }
}

/** `opencode serve`, which outlives a turn as the TUI does. It starts at the first use and keeps that environment. */
export class OpenCodeServer extends OpenCode {
  /** A plugin may prompt again after idle, so a turn ends only once every session has been idle for this long. */
  quietMs = 2000;
  private url?: Promise<string>;

  /** Calls the server's API for the project in `cwd`. */
  async api(cwd: string, method: string, path: string, body?: object) {
    this.url ??= this.serve({});
    const response = await fetch(`${await this.url}${path}?directory=${encodeURIComponent(cwd)}`, {
      method,
      headers: { "content-type": "application/json" },
      body: body && JSON.stringify(body),
    });
    const reply = await response.text();
    if (!response.ok) throw new Error(`opencode ${method} ${path}: ${response.status} ${reply}`);
    return reply ? JSON.parse(reply) : undefined;
  }

  /** `stdout` is the session's messages as JSON. */
  protected override async launch(turn: TurnOptions) {
    this.url ??= this.serve(turn);
    const sessionId: string = turn.resume ?? (await this.api(turn.cwd, "POST", "/session", {})).id;
    const [providerID, modelID] = turn.model?.split("/") ?? [];
    await this.api(turn.cwd, "POST", `/session/${sessionId}/message`, {
      parts: [{ type: "text", text: turn.prompt }],
      agent: turn.agent,
      model: turn.model && { providerID, modelID },
    });
    await this.settle(turn.cwd);
    const messages = await this.api(turn.cwd, "GET", `/session/${sessionId}/message`);
    return { code: 0, stdout: JSON.stringify(messages), stderr: "", sessionId };
  }

  private async settle(cwd: string): Promise<void> {
    let seen = this.world.model.requests.length;
    for (let quiet = 0; quiet < this.quietMs; await sleep(100)) {
      const statuses: { type: string }[] = Object.values(await this.api(cwd, "GET", "/session/status"));
      const busy = statuses.some(({ type }) => type !== "idle") || this.world.model.requests.length > seen;
      seen = this.world.model.requests.length;
      quiet = busy ? 0 : quiet + 100;
    }
  }

  private async serve(turn: Pick<TurnOptions, "env" | "args">): Promise<string> {
    const args = ["serve", "--hostname", "127.0.0.1", "--port", String(await freePort()), ...(turn.args ?? [])];
    const server = this.world.spawn(binary(), args, { env: this.environment(turn) });
    server.stderr.resume();
    return new Promise((started, failed) => {
      createInterface(server.stdout).on("line", (line) => {
        const url = line.match(/http:\/\/127\.0\.0\.1:\d+/)?.[0];
        if (url) started(url);
      });
      server.on("exit", (code) => failed(new Error(`opencode serve exited with ${code}`)));
    });
  }
}
