import { join } from "node:path";
import { Driver, hostBinary, option, type TurnOptions } from "../harness/drivers/driver.js";
import type { WireCall } from "../harness/protocols/protocol.js";
import type { Call } from "../harness/script.js";
import type { World } from "../harness/world.js";

/** `openclaw agent --local`, on Node 24. A turn's `resume` is a session key, and its folder is the workspace. */
export class OpenClaw extends Driver {
  readonly name = "openclaw";

  constructor(world: World, workspace: string) {
    super(world);
    const baseUrl = `${world.model.url}/v1`;
    // JSON5, as OpenClaw's manual writes it. Only the plugins that are named load, which saves most of its start.
    world.write(
      ".openclaw/openclaw.json",
      `{
  // A scripted model.
  models: { providers: { rig: { baseUrl: '${baseUrl}', apiKey: 'dummy', api: 'openai-completions', models: [{ id: 'm1', name: 'm1' }] } } },
  agents: { defaults: { model: { primary: 'rig/m1' }, workspace: ${JSON.stringify(workspace)}, skipBootstrap: true } },
  update: { checkOnStart: false },
  plugins: { allow: ['web-readability'], slots: { memory: 'none' } },
}
`,
    );
  }

  protected async launch({ cwd, prompt, resume, env }: TurnOptions) {
    const bin = process.env.CORTEX_TEST_NODE24_BIN;
    if (!bin) throw new Error("OpenClaw needs Node 24: set CORTEX_TEST_NODE24_BIN to the folder that holds it");
    const args = ["agent", "--local", "--agent", "main", "--message", prompt, ...option("--session-key", resume)];
    const exit = await this.world.exec(
      join(bin, "node"),
      [hostBinary("openclaw/openclaw.mjs", "e2e/openclaw"), ...args],
      {
        cwd,
        env: { PATH: `${bin}:${this.world.env.PATH}`, ...env },
      },
    );
    return { ...exit, sessionId: resume ?? "agent:main:main" };
  }

  protected translate(call: Call): WireCall[] {
    switch (call.tool) {
      case "shell":
        return [{ name: "exec", input: { command: call.command } }];
      case "read":
        return [{ name: "read", input: { path: call.path } }];
      case "write":
        return [{ name: "write", input: { path: call.path, content: call.content } }];
      case "native":
        return [{ name: call.name, input: call.args }];
      default:
        throw new Error(`the OpenClaw driver has no ${call.tool} call`);
    }
  }
}
