import { resolve } from "node:path";
import type { WireCall } from "../protocols/protocol.js";
import type { Call, ModelRequest, TodoItem } from "../script.js";
import { Terminal } from "../terminal.js";
import { Driver, hostBinary, option, PLATFORM, type TurnOptions } from "./driver.js";

const binary = () => hostBinary(`@anthropic-ai/claude-code-${PLATFORM}/claude`);

export class ClaudeCode extends Driver {
  readonly name = "claude-code";
  /** The tools that run without asking. In a headless run, a question is a refusal. */
  allowedTools = ["Bash", "Read", "Write", "Edit", "Agent", "mcp__plugin_cortex_cortex"];
  /** The session's tasks in order of creation, which is how Claude Code numbers them. */
  private tasks: TodoItem[] = [];

  private environment(turn: Pick<TurnOptions, "env">): Record<string, string> {
    return {
      ANTHROPIC_BASE_URL: this.world.model.url,
      ANTHROPIC_API_KEY: "dummy",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_AUTOUPDATER: "1",
      DISABLE_TELEMETRY: "1",
      ...turn.env,
    };
  }

  /** Starts the terminal interface, as for a user who has answered its first-run questions and trusts the folder. */
  interactive(cwd: string): Promise<Terminal> {
    const answers = {
      hasCompletedOnboarding: true,
      customApiKeyResponses: { approved: ["dummy"], rejected: [] },
      projects: { [cwd]: { hasTrustDialogAccepted: true } },
    };
    this.world.write(".claude.json", JSON.stringify(answers));
    return Terminal.open(this.world, [binary(), "--permission-mode", "default"], { cwd, env: this.environment({}) });
  }

  protected async launch(turn: TurnOptions) {
    if (!turn.resume) this.tasks = [];
    const args = [
      ...["-p", "--output-format", "stream-json", "--verbose", "--permission-mode", "default"],
      ...["--allowedTools", this.allowedTools.join(",")],
      ...option("--resume", turn.resume),
      ...option("--agent", turn.agent),
      ...option("--model", turn.model),
      ...(turn.args ?? []),
    ];
    const env = this.environment(turn);
    const exit = await this.world.exec(binary(), args, { cwd: turn.cwd, env, input: turn.prompt });
    return { ...exit, sessionId: exit.stdout.match(/"session_id":"([^"]+)"/)?.[1] ?? "" };
  }

  protected translate(call: Call, { cwd }: TurnOptions, request: ModelRequest): WireCall[] {
    switch (call.tool) {
      case "shell":
        return [{ name: "Bash", input: { command: call.command } }];
      case "read":
        return [{ name: "Read", input: { file_path: resolve(cwd, call.path) } }];
      case "write":
        return [{ name: "Write", input: { file_path: resolve(cwd, call.path), content: call.content } }];
      case "edit": {
        const input = { file_path: resolve(cwd, call.path), old_string: call.before, new_string: call.after };
        return [{ name: "Edit", input }];
      }
      case "todos": {
        if (!request.tools.includes("TodoWrite")) return call.items.flatMap((item) => this.taskCalls(item));
        const todos = call.items.map(({ text, status }) => ({ content: text, activeForm: text, status }));
        return [{ name: "TodoWrite", input: { todos } }];
      }
      case "task": {
        const subagent_type = call.agent ?? "general-purpose";
        const input = { description: "Sub-task", prompt: call.prompt, subagent_type, run_in_background: false };
        return [{ name: "Agent", input }];
      }
      case "mcp": {
        const server = call.server === "cortex" ? "plugin_cortex_cortex" : call.server;
        return [{ name: `mcp__${server}__${call.name}`, input: call.args }];
      }
      case "native":
        return [{ name: call.name, input: call.args }];
    }
  }

  private taskCalls({ text, status }: TodoItem): WireCall[] {
    const calls: WireCall[] = [];
    if (!this.tasks.some((known) => known.text === text)) {
      this.tasks.push({ text, status: "pending" });
      calls.push({ name: "TaskCreate", input: { subject: text, description: text } });
    }
    const index = this.tasks.findIndex((known) => known.text === text);
    if (this.tasks[index].status !== status) {
      this.tasks[index].status = status;
      calls.push({ name: "TaskUpdate", input: { taskId: String(index + 1), status } });
    }
    return calls;
  }
}
