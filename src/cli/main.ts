// The `cortex` command. Loading is most of a command's time, so this file decides how little of the program will do.
import { writeSync } from "node:fs";
import { VERSION } from "../config/package.js";
import { saveMemory, servesMcp } from "./lean.js";

async function main(args: readonly string[]): Promise<void> {
  if (args.length === 1 && args[0] === "--version") return void writeSync(1, `${VERSION}\n`);
  if (servesMcp(args)) await saveMemory();
  // `cortex list | head` closes the pipe early, which is no failure.
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
  });
  const mayLookUp = args.includes("search") || args.includes("context");
  if (mayLookUp && (await (await import("./quick-look-up.js")).answeredByRuntime(args))) return;
  await (await import("./run.js")).runCommand(args);
}

void main(process.argv.slice(2));
