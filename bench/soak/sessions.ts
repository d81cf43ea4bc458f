import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { openCodeStandIn } from "../../e2e/release/opencode-plugin.js";
import { connect } from "../../src/plugin-kit/connect.js";
import type { Machine, Repository } from "./machine.js";

export interface Session {
  /** Has `text` stored, searching on the way where the door does. False when it was refused, failed or was killed. */
  write(text: string): Promise<boolean>;
  close(): Promise<void>;
}

export interface Door {
  name: string;
  /** Whether success is a promise. Capture by a plugin is automatic work, which fails open and promises nothing. */
  acknowledges: boolean;
  open(machine: Machine, repository: Repository, id: string): Session;
}

/** A process that answers each line with a line. It is started again after a kill, as a user would. */
function conversation(start: () => ReturnType<Machine["spawn"]>, greeting?: string) {
  let child: ReturnType<Machine["spawn"]> | undefined;
  let lines: AsyncIterator<string>;
  const exchange = async (line: string): Promise<string | undefined> => {
    child?.stdin.write(`${line}\n`);
    const { value, done } = await lines.next();
    if (done) child = undefined;
    return value;
  };
  return {
    async ask(line: string): Promise<string | undefined> {
      if (!child) {
        child = start();
        lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
        if (greeting && !(await exchange(greeting))) return undefined;
      }
      return exchange(line);
    },
    async close(): Promise<void> {
      if (!child || child.exitCode !== null || child.signalCode !== null) return;
      child.stdin.end();
      await once(child, "exit");
    },
  };
}

const hookScripts = (name: string, folder: string): Door => ({
  name,
  acknowledges: false,
  open(machine, { folder: cwd }, session_id) {
    const hook = async (script: string, payload: object): Promise<boolean> => {
      const input = JSON.stringify({ session_id, cwd, ...payload });
      const reply = await machine.run(join(machine.home, folder, `scripts/${script}.sh`), [], cwd, input);
      return Boolean(reply) && !reply?.includes("guards are off");
    };
    const started = hook("session-start", { hook_event_name: "SessionStart", source: "startup" });
    return {
      async write(text) {
        await started;
        await hook("user-prompt-submit", {
          hook_event_name: "UserPromptSubmit",
          prompt: text.split(" ").slice(1).join(" "),
        });
        return hook("session-stop", { hook_event_name: "Stop", last_assistant_message: text });
      },
      close: async () => void (await hook("session-stop", { hook_event_name: "SessionEnd" })),
    };
  },
});

const openCode: Door = {
  name: "opencode",
  acknowledges: false,
  open(machine, { folder }, id) {
    const args = [...openCodeStandIn(machine.home), id];
    const { ask, close } = conversation(() => machine.spawn(process.execPath, args, folder));
    return { write: async (text) => (await ask(text)) !== undefined, close };
  },
};

const cli: Door = {
  name: "cli",
  acknowledges: true,
  open: (machine, { folder }) => ({
    write: async (text) => (await machine.cortex(["save", text.slice(0, 40), text], folder)) !== undefined,
    close: async () => undefined,
  }),
};

const mcp: Door = {
  name: "mcp",
  acknowledges: true,
  open(machine, { folder }) {
    let id = 0;
    const request = (method: string, params: object) => JSON.stringify({ jsonrpc: "2.0", id: id++, method, params });
    const hello = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "soak", version: "1" } };
    const start = () => machine.spawn(process.execPath, [machine.entry, "mcp"], folder);
    const { ask, close } = conversation(start, request("initialize", hello));
    const call = async (name: string, args: object): Promise<boolean> => {
      const { result } = JSON.parse((await ask(request("tools/call", { name, arguments: args }))) ?? "{}");
      return result !== undefined && !result.isError;
    };
    return {
      async write(text) {
        await call("cortex_search", { query: text.slice(0, 80) });
        return call("cortex_save", { title: text.slice(0, 40), content: text });
      },
      close,
    };
  },
};

const http: Door = {
  name: "http",
  acknowledges: true,
  open: ({ paths }, { scopeId }, session_id) => ({
    async write(content) {
      const body = { scope_id: scopeId, sources: [{ source_id: content.slice(0, 40), content, session_id }] };
      const reply = connect(paths).then((runtime) => runtime?.call("POST", "/api/sources", { body }));
      return reply.then(Boolean, () => false);
    },
    close: async () => undefined,
  }),
};

export const DOORS: readonly Door[] = [
  hookScripts("claude-code", ".claude/skills/cortex"),
  hookScripts("codex", ".codex/cortex"),
  openCode,
  mcp,
  cli,
  http,
];
