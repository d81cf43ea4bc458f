// What a shell call says about the state of the work.

import { stripVTControlCharacters } from "node:util";
import type { HookEvent } from "../../pipeline/events.js";
import type { HostProfile } from "../../pipeline/host-profile.js";
import type { SimpleCommand } from "../../shell/parse.js";

const TEST_RUNNER = /^(pytest|vitest|jest|mocha|ava|rspec|phpunit|ctest|tox|nox|bats|prove|unittest|nextest)$/;
const TASK_RUNNER =
  /^(npm|npx|pnpm|yarn|bun|bunx|deno|node|go|cargo|make|just|mvn|gradlew?|dotnet|swift|mix|rake|bundle|python3?|uv|poetry)$/;
const TEST_TASK = /^(--)?(test|tests|spec|check|verify)(:\S+)?$/;
const ERROR_LINE =
  /error|exception|fail|fatal|panic|cannot|can't|not found|no such|denied|refused|missing|undefined|\bERR/i;

export function isTestCommand(commands: readonly SimpleCommand[]): boolean {
  return commands.some(({ program = "", argv }) => {
    const words = argv.slice(1, 4).map(({ text }) => text);
    if (TASK_RUNNER.test(program)) return words.some((word) => TEST_TASK.test(word) || TEST_RUNNER.test(word));
    return (
      TEST_RUNNER.test(program) ||
      [program, ...(/sh$/.test(program) ? words : [])].some((name) => /tests?\w*\.sh$/.test(name))
    );
  });
}

/** Some hosts do not always say how a command ended. */
export function resultOf(
  { failed, exitCode }: HookEvent<"PostToolUse">,
  host: HostProfile,
): "passed" | "failed" | "unknown" {
  if (failed || exitCode) return "failed";
  return exitCode === undefined && !host.traits.reportsFailedCommands ? "unknown" : "passed";
}

/** The start and the end of an output, where errors are, without colours. */
export function errorRegion(output: string): string {
  return stripVTControlCharacters(output.length > 16_000 ? `${output.slice(0, 8000)}\n${output.slice(-8000)}` : output);
}

/** The line of a failed command's output that says most about why. */
export function errorLine(output: string): string | undefined {
  const lines = errorRegion(output)
    .split("\n")
    .map((line) => line.trim())
    .filter((line) => line.length >= 8 && line.length <= 500 && !/^(exit code|>|at |throw |\^)/i.test(line));
  return (
    lines.find((line) => /\w*(error|exception)\b.*: \S/i.test(line)) ??
    lines.find((line) => ERROR_LINE.test(line)) ??
    lines.at(-1)
  );
}
