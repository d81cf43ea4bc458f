// The client that the conformance suite runs: a host that uses the built `cortex mcp`, and a user who runs the
// login command whenever a result asks for it. The protocol work is all Cortex's.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { ENTRY } from "../src/config/package.js";
import { connectToCortex } from "../test/gateway/client.js";

/** Far more than any scenario allows, so that the bound which stops the logins is Cortex's. */
const PATIENCE = 10;

const context = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? "{}");
const byDocument = process.env.MCP_CONFORMANCE_SCENARIO === "auth/basic-cimd";
const oauth = {
  clientId: byDocument ? "https://conformance-test.local/client-metadata.json" : context.client_id,
  clientSecret: context.client_secret,
};
const root = mkdtempSync(join(homedir(), "conformance-"));
const env = { HOME: root, PATH: process.env.PATH };
writeFileSync(join(root, ".claude.json"), JSON.stringify({ mcpServers: { s: { url: process.argv.at(-1), oauth } } }));

async function logIn(command) {
  const child = spawn(process.execPath, [ENTRY, ...command.split(" "), "--no-browser"], { env, cwd: root });
  createInterface({ input: child.stderr }).on("line", (line) => {
    console.error(line);
    if (line.startsWith("http://localhost:")) void fetch(line);
  });
  const [code] = await once(child, "exit");
  return code === 0;
}

async function withLogins(request) {
  for (let attempt = 0; attempt < PATIENCE; attempt++) {
    const text = (await request()).content.map((part) => part.text).join("\n");
    console.error(text);
    const command = text.match(/run: cortex (.*)/)?.[1];
    if (!command || !(await logIn(command))) return text;
  }
  throw new Error("Cortex keeps asking for a login");
}

const { client, load, call } = await connectToCortex({ env, root }, "conformance", {
  capabilities: { elicitation: {} },
});
client.setRequestHandler("elicitation/create", () => ({ action: "accept", content: {} }));
const offer = await withLogins(() => load("s"));
for (const [, tool] of offer.matchAll(/^- ([\w-]+).*\n {2}arguments/gm)) {
  await withLogins(() => call("s", tool, tool === "add_numbers" ? { a: 2, b: 3 } : {}));
}
await client.close();
