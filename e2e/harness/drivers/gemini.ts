import { join, resolve } from "node:path";
import type { WireCall } from "../protocols/protocol.js";
import type { Call } from "../script.js";
import type { World } from "../world.js";
import { Driver, hostBinary, option, type TurnOptions } from "./driver.js";

const QUIET = { privacy: { usageStatisticsEnabled: false }, general: { enableAutoUpdate: false } };

/** Qwen Code began as a fork of Gemini CLI, and both still start alike and share their file and shell tools. */
abstract class GeminiFamily extends Driver {
  protected async start(entry: string, args: string[], env: Record<string, string>, turn: TurnOptions) {
    const bin = process.env.CORTEX_TEST_NODE24_BIN;
    if (!bin) throw new Error(`${this.name} runs on Node 24: set CORTEX_TEST_NODE24_BIN to the folder that holds it`);
    const exit = await this.world.exec(
      join(bin, "node"),
      [
        ...[hostBinary(entry, "e2e/gemini-qwen"), "--yolo", "--output-format", "stream-json", ...args],
        ...[...option("--resume", turn.resume), ...(turn.args ?? []), "--prompt", turn.prompt],
      ],
      { cwd: turn.cwd, env: { ...env, ...turn.env } },
    );
    return { ...exit, sessionId: /"session_id":"([^"]+)"/.exec(exit.stdout)?.[1] ?? "" };
  }

  protected abstract own(call: Extract<Call, { tool: "todos" | "task" | "mcp" }>): WireCall;
  protected abstract readonly editTool: string;

  protected translate(call: Call, { cwd }: TurnOptions): WireCall[] {
    switch (call.tool) {
      case "shell":
        return [{ name: "run_shell_command", input: { command: call.command } }];
      case "read":
        return [{ name: "read_file", input: { file_path: resolve(cwd, call.path) } }];
      case "write":
        return [{ name: "write_file", input: { file_path: resolve(cwd, call.path), content: call.content } }];
      case "edit": {
        const input = { file_path: resolve(cwd, call.path), old_string: call.before, new_string: call.after };
        return [{ name: this.editTool, input: this.name === "gemini" ? { ...input, instruction: "Edit." } : input }];
      }
      case "native":
        return [{ name: call.name, input: call.args }];
      default:
        return [this.own(call)];
    }
  }
}

export class Gemini extends GeminiFamily {
  readonly name = "gemini";
  protected readonly editTool = "replace";

  constructor(world: World) {
    super(world);
    const security = { auth: { selectedType: "gemini-api-key" } };
    world.write(".gemini/settings.json", JSON.stringify({ ...QUIET, security }, null, 2));
    // What the user answers when Gemini CLI first starts in a folder.
    world.write(".gemini/trustedFolders.json", JSON.stringify({ [world.root]: "TRUST_FOLDER" }));
  }

  protected launch(turn: TurnOptions) {
    // Without the last variable it starts a second time, only to raise Node's memory limit.
    const env = { GEMINI_API_KEY: "dummy", GOOGLE_GEMINI_BASE_URL: this.world.model.url, GEMINI_CLI_NO_RELAUNCH: "1" };
    return this.start("@google/gemini-cli/bundle/gemini.js", ["--model", "gemini-2.5-flash"], env, turn);
  }

  protected own(call: Extract<Call, { tool: "todos" | "task" | "mcp" }>): WireCall {
    if (call.tool === "mcp") return { name: `mcp_${call.server}_${call.name}`, input: call.args };
    if (call.tool === "task")
      return { name: "invoke_agent", input: { agent_name: call.agent ?? "generalist", prompt: call.prompt } };
    const todos = call.items.map(({ text, status }) => ({ description: text, status }));
    return { name: "write_todos", input: { todos } };
  }
}

export class Qwen extends GeminiFamily {
  readonly name = "qwen";
  protected readonly editTool = "edit";

  constructor(world: World) {
    super(world);
    world.write(".qwen/settings.json", JSON.stringify(QUIET, null, 2));
  }

  protected launch(turn: TurnOptions) {
    const env = { OPENAI_API_KEY: "dummy", OPENAI_BASE_URL: `${this.world.model.url}/v1`, OPENAI_MODEL: "scripted" };
    return this.start("@qwen-code/qwen-code/cli-entry.js", ["--auth-type", "openai"], env, turn);
  }

  protected own(call: Extract<Call, { tool: "todos" | "task" | "mcp" }>): WireCall {
    // MCP tools are deferred by default, and reached through this bridge.
    if (call.tool === "mcp")
      return { name: "tool_call", input: { name: `mcp__${call.server}__${call.name}`, arguments: call.args } };
    if (call.tool === "task") {
      const input = { description: "A task", prompt: call.prompt, subagent_type: call.agent ?? "general-purpose" };
      return { name: "agent", input: { ...input, run_in_background: false } };
    }
    const todos = call.items.map(({ text, status }, index) => ({ id: String(index + 1), content: text, status }));
    return { name: "todo_write", input: { todos } };
  }
}
