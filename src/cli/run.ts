import { CommanderError } from "commander";
import { z } from "zod";
import { CortexError, type ErrorCode, messageOf } from "../system/errors.js";
import { printable, printableJson } from "../text/printable.js";
import type { CliCommand, CommandGroup } from "./command.js";
import { servesMcp } from "./lean.js";
import { bareProgram } from "./root.js";

const WRONG_USAGE: readonly ErrorCode[] = ["invalid_id", "invalid_request", "validation"];

const runtimeGroup = async (): Promise<CommandGroup> => (await import("./commands/runtime.js")).runtimeCommands;
const recallGroup = async (): Promise<CommandGroup> => (await import("./commands/recall.js")).recallCommands;
const memoryGroup = async (): Promise<CommandGroup> => (await import("./commands/memory.js")).memoryCommands;

/** Commands that hosts and scripts run all day, or that stay in memory. Each loads only the group that defines it. */
const FREQUENT = new Map<string, () => Promise<CommandGroup>>([
  ...["serve", "stop", "ensure", "check-rules", "recover", "log-failure"].map((name) => [name, runtimeGroup] as const),
  ...["search", "context"].map((name) => [name, recallGroup] as const),
  ...["save", "list", "show"].map((name) => [name, memoryGroup] as const),
  ["import", async () => (await import("./commands/import.js")).importCommands],
]);

async function programFor(args: readonly string[]): Promise<CliCommand> {
  const group = servesMcp(args) ? runtimeGroup : FREQUENT.get(args[0] ?? "");
  if (!group) return (await import("./program.js")).createProgram();
  const program = bareProgram();
  (await group())(program);
  return program;
}

/** Runs any command, and sets the exit code. */
export async function runCommand(args: readonly string[]): Promise<void> {
  // Zod would compile a parser for each schema, which pays only after many uses.
  if (args[0] !== "serve") z.config({ jitless: true });
  const program = await programFor(args);
  try {
    await program.parseAsync();
  } catch (error) {
    if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : 2;
    else {
      const { code, message, details } =
        error instanceof CortexError ? error : new CortexError("internal", messageOf(error));
      process.stderr.write(`cortex: ${printable(message)}\n`);
      if (program.opts().json)
        process.stdout.write(`${printableJson(JSON.stringify({ ...details, error: message, code }))}\n`);
      process.exitCode = WRONG_USAGE.includes(code) ? 2 : 1;
    }
  }
}
