import { randomUUID } from "node:crypto";
import { join } from "node:path";
import type { WireCall } from "../protocols/protocol.js";
import type { Call } from "../script.js";
import type { World } from "../world.js";
import { Driver, hostBinary, type TurnOptions } from "./driver.js";

/** `pi -p`, on Node 24. */
export class Pi extends Driver {
  readonly name = "pi";

  constructor(world: World) {
    super(world);
    const local = {
      baseUrl: `${world.model.url}/v1`,
      api: "openai-completions",
      apiKey: "dummy",
      models: [{ id: "scripted" }],
    };
    world.write(".pi/agent/models.json", JSON.stringify({ providers: { local } }));
  }

  protected async launch({ cwd, prompt, resume, model = "scripted", args = [], env }: TurnOptions) {
    const bin = process.env.CORTEX_TEST_NODE24_BIN;
    if (!bin) throw new Error("pi needs Node 22 or newer: set CORTEX_TEST_NODE24_BIN to the folder that holds it");
    const program = hostBinary("@earendil-works/pi-coding-agent/dist/bundle/cli.js", "e2e/copilot-pi");
    const sessionId = resume ?? randomUUID();
    const flags = ["--provider", "local", "--model", model, "--session-id", sessionId, ...args];
    const exit = await this.world.exec(join(bin, "node"), [program, ...flags, "-p", prompt], {
      cwd,
      env: { PI_OFFLINE: "1", ...env },
    });
    return { ...exit, sessionId };
  }

  protected translate(call: Call): WireCall[] {
    switch (call.tool) {
      case "shell":
        return [{ name: "bash", input: { command: call.command } }];
      case "read":
        return [{ name: "read", input: { path: call.path } }];
      case "write":
        return [{ name: "write", input: { path: call.path, content: call.content } }];
      case "edit":
        return [{ name: "edit", input: { path: call.path, edits: [{ oldText: call.before, newText: call.after }] } }];
      case "mcp":
        return [{ name: `mcp__${call.server}__${call.name}`, input: call.args }];
      case "native":
        return [{ name: call.name, input: call.args }];
      default:
        throw new Error(`pi has no ${call.tool} tool`);
    }
  }
}
