import { randomUUID } from "node:crypto";
import { join, resolve } from "node:path";
import type { WireCall } from "../protocols/protocol.js";
import type { Call } from "../script.js";
import { Terminal } from "../terminal.js";
import { Driver, hostBinary, option, PLATFORM, type TurnOptions } from "./driver.js";

const binary = () => hostBinary(`@github/copilot-${PLATFORM}/copilot`, "e2e/copilot-pi");

export class Copilot extends Driver {
  readonly name = "copilot";

  private environment(model = "scripted"): Record<string, string> {
    return {
      COPILOT_OFFLINE: "true",
      COPILOT_AUTO_UPDATE: "false",
      COPILOT_MODEL: model,
      COPILOT_PROVIDER_BASE_URL: `${this.world.model.url}/v1`,
      COPILOT_PROVIDER_API_KEY: "dummy",
      // It would unpack 235 MB into each world's home.
      COPILOT_PKG_CACHE_HOME: join(binary(), "../../../.cache"),
    };
  }

  /** The terminal interface, in a folder that the user has trusted. */
  interactive(cwd: string): Promise<Terminal> {
    this.world.write(".copilot/config.json", JSON.stringify({ trustedFolders: [cwd] }));
    return Terminal.open(this.world, [binary()], { cwd, env: this.environment() });
  }

  protected async launch({ cwd, prompt, resume, agent, model, args = [], env }: TurnOptions) {
    const sessionId = resume ?? randomUUID();
    const flags = ["--allow-all-tools", "--session-id", sessionId, ...option("--agent", agent), ...args, "-p", prompt];
    const exit = await this.world.exec(binary(), flags, { cwd, env: { ...this.environment(model), ...env } });
    return { ...exit, sessionId };
  }

  protected translate(call: Call, { cwd }: TurnOptions): WireCall[] {
    const one = (name: string, input: object): WireCall[] => [{ name, input }];
    switch (call.tool) {
      case "shell":
        return one("bash", { command: call.command, description: "Run it" });
      case "read":
        return one("view", { path: resolve(cwd, call.path) });
      case "write":
        return one("create", { path: resolve(cwd, call.path), file_text: call.content });
      case "edit":
        return one("edit", { path: resolve(cwd, call.path), old_str: call.before, new_str: call.after });
      case "task":
        return one("task", {
          name: "helper",
          description: "Help",
          prompt: call.prompt,
          agent_type: call.agent ?? "general-purpose",
          mode: "sync",
        });
      case "mcp":
        return one(`${call.server}-${call.name}`, call.args);
      case "native":
        return one(call.name, call.args);
      case "todos": {
        const rows = call.items.map(
          ({ text, status }, at) => `('${at}', '${text}', '${status.replace("completed", "done")}')`,
        );
        return one("sql", { description: "Plan", query: `REPLACE INTO todos (id, title, status) VALUES ${rows}` });
      }
    }
  }
}
