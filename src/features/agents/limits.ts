// Holds a role to what it may write, run and delegate.

import { join } from "node:path";
import { forEachChild, parse, type SyntaxNode } from "unbash";
import { languagesOf } from "../../pipeline/call-files.js";
import type { Effect } from "../../pipeline/effects.js";
import type { HookEvent, ToolCall } from "../../pipeline/events.js";
import type { Hook, HookContext } from "../../pipeline/hook.js";
import { parseShell, pathOf, type SimpleCommand, type Word } from "../../shell/parse.js";
import { contains, realPath } from "../../system/real-path.js";
import { isCheckingCommand, isReadingCommand } from "./allowed-commands.js";
import { PLANS_FOLDER } from "./prompts.js";
import { ROLE, type Role, roleOf } from "./roles.js";

type Place = Pick<HookContext, "root" | "config" | "host">;

/**
 * The shell syntax that a limited role may use. Loops, arithmetic, `[[ ]]` and `${x:=…}` are left out, because they can
 * set a variable or run a command that the checks below would not see.
 */
const PLAIN_SYNTAX = new Set(
  "Script Statement CompoundList AndOr Pipeline Negation Subshell BraceGroup If Elif Command Assignment Word Literal Glob BraceExpansion SingleQuoted DoubleQuoted AnsiCQuoted SimpleExpansion CommandExpansion ProcessSubstitution Redirected Redirect FileDescriptor HereString HereDoc HereDocDelimiter HereDocBody".split(
    " ",
  ),
);
const HARMLESS_VARIABLES = new Set(["CI", "NO_COLOR", "FORCE_COLOR", "LANG", "LC_ALL", "TZ"]);

/**
 * If `.sisyphus` is itself a link to the code, it is not followed, so such a link allows nothing. `rules/` is left out
 * because its files instruct other agents.
 */
function inPlanFolder(root: string, real: string): boolean {
  const folder = join(realPath(root), ".sisyphus");
  return contains(folder, real) && !contains(join(folder, "rules"), real);
}

function mayWrite({ writes }: Role, root: string, path: string | undefined): boolean {
  if (writes !== "plans" || path === undefined) return writes === "anything";
  const real = realPath(path);
  return /\.md$/i.test(real) && inPlanFolder(root, real);
}

function isPlainSyntax(node: SyntaxNode): boolean {
  let plain = PLAIN_SYNTAX.has(node.type) || (node.type === "ParameterExpansion" && /^\$\{\w+\}$/.test(node.text));
  forEachChild(node, (child) => {
    plain &&= isPlainSyntax(child);
  });
  return plain;
}

function makesPlanFolder(command: SimpleCommand, root: string): boolean {
  const [program, ...args] = command.argv;
  const inside = (word: Word): boolean => {
    const path = pathOf(word, command);
    return path !== undefined && inPlanFolder(root, realPath(path));
  };
  return program?.text === "mkdir" && args.every((word) => word.text === "-p" || inside(word));
}

function commandFault(
  role: Role,
  command: SimpleCommand,
  script: SimpleCommand[],
  { root, config }: Place,
): string | undefined {
  const { argv, assignments, redirections } = command;
  const written = redirections.find(
    ({ writes, target }) => writes && target.text !== "/dev/null" && !mayWrite(role, root, pathOf(target, command)),
  );
  if (written) return `write to ${written.target.text}`;
  const variable = assignments.find(({ name, value }) => !HARMLESS_VARIABLES.has(name) || !value.static);
  if (variable) return `set ${variable.name}`;
  const allowed =
    argv.length === 0 ||
    isReadingCommand(command, script) ||
    (role.writes === "plans" && makesPlanFolder(command, root)) ||
    (role.shell === "checking" && isCheckingCommand(argv, config.delegation.allowed_commands));
  return allowed ? undefined : `run \`${argv.map(({ text }) => text).join(" ")}\``;
}

function shellFault(role: Role, script: string, cwd: string, place: Place): string | undefined {
  if (role.shell === "anything") return undefined;
  const { commands, problem } = parseShell(script, cwd);
  if (problem) return `run this command, because ${problem}`;
  return (
    commands.map((command) => commandFault(role, command, commands, place)).find(Boolean) ??
    (isPlainSyntax(parse(script)) ? undefined : "run loops, functions, arithmetic or [[ ]] in the shell")
  );
}

function fault(role: Role, call: ToolCall, { cwd }: HookEvent["session"], place: Place): string | undefined {
  switch (call.kind) {
    case "change": {
      if (role.writes === "anything") return undefined;
      if (call.changes.length === 0) return "make a change whose files cannot be told";
      const paths = call.changes.flatMap(({ path, movedTo }) => (movedTo ? [path, movedTo] : [path]));
      const refused = paths.find((path) => !mayWrite(role, place.root, path));
      return refused && `change ${refused}`;
    }
    case "shell":
      if (languagesOf(call).includes("powershell") && role.shell !== "anything")
        return "use PowerShell, which Cortex cannot check";
      return shellFault(role, call.command, call.cwd ?? cwd, place);
    case "task": {
      const { delegation } = place.host.traits;
      const reads =
        roleOf(place.config, call.agent)?.writes === "nothing" ||
        (delegation !== false && delegation.readers.includes(call.agent ?? ""));
      const allowed = role.delegates === "anyone" || (role.delegates === "readers" && reads && !call.args.category);
      return allowed ? undefined : role.delegates === "nobody" ? "delegate" : "delegate to an agent that may write";
    }
    case "other":
      if (call.name === "Workflow" && role.delegates !== "anyone") return "start a workflow, whose agents may write";
      // A tool of another kind may still run a command, as Claude Code's Monitor does.
      return typeof call.args.command === "string" ? shellFault(role, call.args.command, cwd, place) : undefined;
    default:
      return undefined;
  }
}

function advice(role: Role, root: string): string {
  const plans = `Markdown plans, in ${join(root, PLANS_FOLDER)}`;
  if (role === ROLE.planner) {
    return `It writes only ${plans}, runs only commands that read, and delegates only to explore and oracle. Put this step in the plan.`;
  }
  if (role === ROLE.executor) {
    return `It edits only ${plans}, and runs only commands that read, test, build or commit. Delegate this to ${ROLE.worker.name}.`;
  }
  return role.writes === "nothing"
    ? "It is read-only: use plain commands such as cat, grep, find and git log, and report what should change."
    : "Do the task yourself.";
}

/** The refusal of a call that `role` may not make. */
export function enforce(
  role: Role,
  { call, session }: HookEvent<"PreToolUse">,
  place: Place,
): Effect<"block"> | undefined {
  const found = fault(role, call, session, place);
  if (!found) return undefined;
  return { type: "block", reason: `Refused: ${role.name} may not ${found.slice(0, 300)}. ${advice(role, place.root)}` };
}

/** The `limits` of every hook that enforces a role. */
export const UNCHECKED_TOOLS: Hook["limits"] = () => "tools of other MCP servers are not checked";
