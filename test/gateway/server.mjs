// A small stdio MCP server that can misbehave. It speaks the wire format itself, so that it starts fast.
import { spawn } from "node:child_process";
import { appendFileSync, existsSync } from "node:fs";
import { createInterface } from "node:readline";

const { JOURNAL, MODE } = process.env;
const note = (line) => JOURNAL && appendFileSync(JOURNAL, `${line}\n`);
const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
const text = (value) => ({ content: [{ type: "text", text: JSON.stringify(value) }] });

note(`start ${process.pid}`);
console.log("a banner that is not JSON");
if (MODE === "fail") {
  console.error(`no database, key ${process.env.SERVICE}`);
  process.exit(2);
}

const questions = new Map();

const tools = {
  echo: (args) => text(args),
  about: () => text({ pid: process.pid, env: process.env, cwd: process.cwd(), args: process.argv.slice(2) }),
  picture: () => ({ content: [{ type: "image", mimeType: "image/png", data: "AAAA" }], structuredContent: { n: 1 } }),
  crash() {
    console.error(`${"noise\n".repeat(2000)}out of cheese`);
    process.exit(3);
  },
  /** Leaves a grandchild that ignores SIGTERM, and stops minding the end of stdin. */
  async fork() {
    setInterval(() => {}, 1000);
    const child = spawn("/bin/sh", ["-c", "trap '' TERM; echo ready; sleep 300"]);
    await new Promise((resolve) => child.stdout.once("data", resolve));
    return text({ pid: child.pid });
  },
  async wait({ file }, { progressToken }) {
    send({ method: "notifications/progress", params: { progressToken, progress: 0 } });
    while (!existsSync(file)) await new Promise((resolve) => setTimeout(resolve, 10));
    return text("done");
  },
  count(_args, { progressToken }) {
    for (const progress of [1, 2]) send({ method: "notifications/progress", params: { progressToken, progress } });
    return text("counted");
  },
};

if (MODE === "asking") {
  /** Sends the client a request, and gives its answer. */
  tools.ask = async (request) =>
    text(
      await new Promise((resolve) => {
        const id = `q${questions.size}`;
        questions.set(id, resolve);
        send({ id, ...request });
      }),
    );
  tools.grow = () => {
    tools.grown = () => text("new");
    send({ method: "notifications/tools/list_changed" });
    return text("grew");
  };
}

const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {}, resources: {}, prompts: {} },
    serverInfo: { name: "fixture", version: "1" },
  }),
  "tools/list": () => ({
    tools: Object.keys(tools).map((name) => ({
      name,
      description: MODE === "wordy" ? "word ".repeat(1000) : undefined,
      inputSchema: { type: "object" },
    })),
  }),
  "tools/call": ({ name, arguments: args, _meta }) => tools[name](args, _meta),
  "resources/read": ({ uri }) => ({ contents: [{ uri, text: `text of ${uri}` }] }),
  "prompts/get": (params) => ({
    messages: [{ role: "user", content: { type: "text", text: `${params.name} ${params.arguments.who}` } }],
  }),
};

createInterface({ input: process.stdin }).on("line", async (line) => {
  const { id, method, params, result, error } = JSON.parse(line);
  if (!method) return questions.get(id)({ result, error });
  note(`${method} ${params?.name ?? ""}`.trim());
  if (id === undefined || MODE === "silent") return;
  try {
    send({ id, result: await methods[method](params) });
  } catch {
    send({ id, error: { code: -32601, message: `no such thing: ${params?.name ?? method}` } });
  }
});
