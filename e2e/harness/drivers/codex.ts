import { createInterface } from "node:readline";
import type { WireCall } from "../protocols/protocol.js";
import type { Call } from "../script.js";
import type { Exit, World } from "../world.js";
import { Driver, hostBinary, PLATFORM, type TurnOptions } from "./driver.js";

const CPU = process.arch === "arm64" ? "aarch64" : "x86_64";
const TARGET = `${CPU}-${process.platform === "darwin" ? "apple-darwin" : "unknown-linux-musl"}`;
const binary = () => hostBinary(`@openai/codex-${PLATFORM}/vendor/${TARGET}/bin/codex`);

/** In `direct` mode the model calls each tool itself. In `code` mode it writes JavaScript that calls them. */
const MODELS = { direct: "gpt-5.5", code: "gpt-6.2-sol" };

const prefixed = (sign: string, text: string) => text.replace(/\n$/, "").replace(/^/gm, sign);
const patch = (body: string): WireCall => ({ name: "apply_patch", input: `*** Begin Patch\n${body}\n*** End Patch\n` });

export class Codex extends Driver {
  readonly name = "codex";
  private spawned = 0;

  constructor(
    world: World,
    readonly mode: keyof typeof MODELS = "direct",
  ) {
    super(world);
    world.write(
      ".codex/config.toml",
      `model_provider = "scripted"
approval_policy = "never"
sandbox_mode = "danger-full-access"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features = { apps = false, remote_plugin = false, api_key_model_discovery = false, daemon_auto_start = false, multi_agent_v2 = true }

[model_providers.scripted]
name = "scripted"
base_url = "${world.model.url}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"
`,
    );
  }

  override async setup(...flags: string[]): Promise<Exit> {
    const exit = await super.setup(...flags);
    await this.trustHooks();
    return exit;
  }

  /** What the user does under "Hooks need review". Codex silently skips a hook until then. */
  async trustHooks(): Promise<void> {
    const server = this.world.spawn(binary(), ["app-server"], { env: { SCRIPTED_KEY: "dummy" } });
    server.stderr.resume();
    const lines = createInterface(server.stdout)[Symbol.asyncIterator]();
    const ask = async (method: string, params: object) => {
      server.stdin.write(`${JSON.stringify({ id: method, method, params })}\n`);
      for (let line = await lines.next(); !line.done; line = await lines.next()) {
        const message = JSON.parse(line.value);
        if (message.error) throw new Error(`codex ${method}: ${message.error.message}`);
        if (message.id === method) return message.result;
      }
      throw new Error(`codex app-server ended before it answered ${method}`);
    };
    await ask("initialize", { clientInfo: { name: "e2e", version: "1" } });
    const { data } = await ask("hooks/list", { cwds: [this.world.home] });
    const value = Object.fromEntries(data[0].hooks.map((hook) => [hook.key, { trusted_hash: hook.currentHash }]));
    await ask("config/batchWrite", { edits: [{ keyPath: "hooks.state", mergeStrategy: "upsert", value }] });
    server.stdin.end();
  }

  protected async launch(turn: TurnOptions) {
    const args = [
      ...["exec", "--json", "--model", turn.model ?? MODELS[this.mode], ...(turn.args ?? [])],
      ...(turn.resume ? ["resume", turn.resume] : []),
      "-",
    ];
    const env = { SCRIPTED_KEY: "dummy", ...turn.env };
    const exit = await this.world.exec(binary(), args, { cwd: turn.cwd, env, input: turn.prompt });
    return { ...exit, sessionId: exit.stdout.match(/"thread_id":"([^"]+)"/)?.[1] ?? "" };
  }

  protected translate(call: Call): WireCall[] {
    if (call.tool === "task") {
      const input = { task_name: `task_${++this.spawned}`, message: call.prompt, fork_turns: "none" };
      return [
        { namespace: "collaboration", name: "spawn_agent", input: { ...input, agent_type: call.agent } },
        { namespace: "collaboration", name: "wait_agent", input: { timeout_ms: 120_000 } },
      ];
    }
    const direct = this.directCall(call);
    if (this.mode === "direct") return [direct];
    const name = direct.namespace ? `${direct.namespace}__${direct.name}` : direct.name;
    const script = `// @exec: {"yield_time_ms": 120000}\ntext(await tools.${name}(${JSON.stringify(direct.input)}))`;
    return [{ name: "exec", input: script }];
  }

  private directCall(call: Exclude<Call, { tool: "task" }>): WireCall {
    switch (call.tool) {
      case "shell":
        return { name: "exec_command", input: { cmd: call.command, login: false, yield_time_ms: 30_000 } };
      case "read":
        return this.directCall({ tool: "shell", command: `cat '${call.path}'` });
      case "write":
        return patch(`*** Add File: ${call.path}\n${prefixed("+", call.content)}`);
      case "edit":
        return patch(`*** Update File: ${call.path}\n@@\n${prefixed("-", call.before)}\n${prefixed("+", call.after)}`);
      case "todos":
        return { name: "update_plan", input: { plan: call.items.map(({ text, status }) => ({ step: text, status })) } };
      case "mcp":
        return { namespace: `mcp__${call.server}`, name: call.name, input: call.args };
      case "native":
        return { name: call.name, input: call.args };
    }
  }
}
