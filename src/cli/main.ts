#!/usr/bin/env node
import { CommanderError } from "commander";
import { CortexError, codeOf, type ErrorCode, messageOf } from "../system/errors.js";
import { printable, printableJson } from "../text/printable.js";
import { createProgram } from "./program.js";

const WRONG_USAGE: readonly ErrorCode[] = ["invalid_id", "invalid_request", "validation"];

// `cortex list | head` closes the pipe early, which is no failure.
process.stdout.on("error", (error) => {
  if (codeOf(error) !== "EPIPE") throw error;
});

const program = createProgram();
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
