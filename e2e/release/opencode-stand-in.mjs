// Loads an installed plugin file as OpenCode does, without OpenCode. Each line of standard input is a prompt, and is
// answered by a line of JSON: the text that the plugin added for the model, and what it has told the user so far.
// Usage: node opencode-stand-in.mjs PLUGIN SESSION
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

const [plugin, sessionID] = process.argv.slice(2);
const toasts = [];
const client = {
  tui: { showToast: async ({ body }) => toasts.push(body.message) },
  session: { get: async () => ({ data: {} }) },
};
const directory = process.cwd();
const hooks = await (await import(pathToFileURL(plugin))).default.server({ client, directory, worktree: directory });

let turn = 0;
for await (const text of createInterface({ input: process.stdin })) {
  const message = { id: `m${++turn}`, sessionID, agent: "build", model: { providerID: "p", modelID: "m" } };
  const parts = [{ id: `p${turn}`, type: "text", text }];
  await hooks["chat.message"]({ sessionID }, { message, parts });
  const added = parts.slice(1).map((part) => part.text);
  console.log(JSON.stringify({ added: added.join("\n"), toasts }));
}
await hooks.event({ event: { type: "session.deleted", properties: { info: { id: sessionID } } } });
await hooks.dispose();
process.exit();
