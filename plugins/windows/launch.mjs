// Run by cortex.cmd with a hook's name, or with "mcp". It finds the package, which may have moved since setup.
import { existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";

const { host, root } = JSON.parse(readFileSync(new URL("installation.json", import.meta.url), "utf8"));
const args = process.argv.slice(2);
const isServer = args[0] === "mcp";

// npm keeps a global package below the folder that holds its command.
const installed = (process.env.PATH ?? "")
  .split(delimiter)
  .flatMap((bin) => (bin ? join(bin, "node_modules", "cortex-context") : []));
const entry = [root, ...installed]
  .map((folder) => join(folder, "dist", "cli", isServer ? "main.js" : "windows-hook.js"))
  .find((file) => existsSync(file));

const gone = `Cortex: memory and guards are off, because it has moved or been removed. Run "cortex setup ${host}".`;
if (entry) {
  process.argv = [process.execPath, entry, ...(isServer ? args : [host, ...args])];
  await import(pathToFileURL(entry).href);
} else if (isServer) {
  console.error(gone);
  process.exitCode = 1;
} else if (args[0] === "session-start") console.log(JSON.stringify({ systemMessage: gone }));
