import { randomUUID } from "node:crypto";
import { join } from "node:path";
import type { WireCall } from "../protocols/protocol.js";
import type { Call } from "../script.js";
import { Terminal } from "../terminal.js";
import type { World } from "../world.js";
import { Driver, hostBinary, type TurnOptions } from "./driver.js";

const OFFLINE = { PI_OFFLINE: "1" };

function command(model = "scripted"): string[] {
  const bin = process.env.CORTEX_TEST_NODE24_BIN;
  if (!bin) throw new Error("pi needs Node 22 or newer: set CORTEX_TEST_NODE24_BIN to the folder that holds it");
  const program = hostBinary("@earendil-works/pi-coding-agent/dist/bundle/cli.js", "e2e/copilot-pi");
  return [join(bin, "node"), program, "--provider", "local", "--model", model];
}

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

  interactive(cwd: string): Promise<Terminal> {
    return Terminal.open(this.world, command(), { cwd, env: OFFLINE });
  }

  protected async launch({ cwd, prompt, resume, model, args = [], env }: TurnOptions) {
    const sessionId = resume ?? randomUUID();
    const [node, ...flags] = [...command(model), "--session-id", sessionId, ...args, "-p", prompt];
    return { ...(await this.world.exec(node, flags, { cwd, env: { ...OFFLINE, ...env } })), sessionId };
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
