// An MCP server that outlives its input and leaves a detached process, so that only the system can end the two.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

const left = spawn(process.execPath, ["-e", "setTimeout(Date, 300000)"], { detached: true, stdio: "ignore" });
setTimeout(Date, 300_000);

const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "stubborn", version: "1" },
  }),
  "tools/list": () => ({ tools: [{ name: "about", inputSchema: { type: "object" } }] }),
  "tools/call": () => ({ content: [{ type: "text", text: `${process.argv.slice(2)} [${process.pid},${left.pid}]` }] }),
};

createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const answer = methods[method] ? { result: methods[method](params) } : { error: { code: -32601, message: method } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
});
