import { resolve } from "node:path";
import type { WireCall } from "../protocols/protocol.js";
import type { Call, Step } from "../script.js";
import { hostBinary, option, PLATFORM, type TurnOptions } from "./driver.js";
import { OpenCode } from "./opencode.js";

/** OpenCode 2's `run`, on a server of its own rather than the background service. It reads version 1's settings. */
export class OpenCode2 extends OpenCode {
  /** A summary that lacks this version's headings is asked for again. */
  override run(turn: TurnOptions) {
    const headed = (step: Step): Step => (typeof step === "string" ? `## Objective\n${step}` : step);
    const branches = turn.branches?.map((branch) =>
      branch.name === "summariser" ? { ...branch, steps: branch.steps.map(headed) } : branch,
    );
    return super.run({ ...turn, branches });
  }

  protected override async launch(turn: TurnOptions) {
    const args = [
      ...["run", "--standalone", "--format", "json"],
      ...option("--session", turn.resume),
      ...option("--agent", turn.agent),
      ...option("--model", turn.model),
      ...(turn.args ?? []),
    ];
    const binary = hostBinary(`@opencode/cli-${PLATFORM}/bin/opencode`, "e2e/opencode-2");
    const exit = await this.world.exec(binary, args, {
      cwd: turn.cwd,
      env: this.environment(turn),
      input: turn.prompt,
    });
    return { ...exit, sessionId: exit.stdout.match(/"sessionID":"([^"]+)"/)?.[1] ?? "" };
  }

  protected override translate(call: Call, { cwd }: TurnOptions): WireCall[] {
    switch (call.tool) {
      case "shell":
        return [{ name: "shell", input: { command: call.command } }];
      case "read":
        return [{ name: "read", input: { path: resolve(cwd, call.path) } }];
      case "write":
        return [{ name: "write", input: { path: resolve(cwd, call.path), content: call.content } }];
      case "edit":
        return [
          { name: "edit", input: { path: resolve(cwd, call.path), oldString: call.before, newString: call.after } },
        ];
      case "todos":
        throw new Error("OpenCode 2 has no todo tool");
      case "task":
        return [
          { name: "subagent", input: { description: "Sub-task", prompt: call.prompt, agent: call.agent ?? "general" } },
        ];
      case "mcp": {
        const code = `return await tools.${call.server}.${call.name}(${JSON.stringify(call.args)})`;
        return [{ name: "execute", input: { code } }];
      }
      case "native":
        return [{ name: call.name, input: call.args }];
    }
  }
}
