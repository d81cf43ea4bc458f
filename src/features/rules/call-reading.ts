// What a tool call would run and change, whichever tool it is.

import { resolve } from "node:path";
import { languagesOf } from "../../pipeline/call-files.js";
import type { ToolCall } from "../../pipeline/events.js";
import { plainCommand, type Step } from "../../shell/command-pattern.js";
import { Expander } from "../../shell/expand.js";
import { invocationOf } from "../../shell/invocation.js";
import { type Language, parseShell, type ShellScript, type SimpleCommand } from "../../shell/parse.js";
import { unwrapRunners } from "../../shell/runners.js";
import { filesWrittenBy, type Written } from "../../shell/written-files.js";
import { attempt } from "../../system/errors.js";
import { isRecord } from "../../system/files.js";
import { ignoresCase } from "../../system/letter-case.js";

// An MCP server's tool, or one that a host adds, says what it does only by its name and those of its arguments.
const RUNNING_TOOL = /(?:^|_)(?:bash|shell|powershell|exec|execute|run|command|terminal|process|monitor|stdin)(?:_|$)/;
const COMMAND_FIELDS = ["command", "cmd", "chars", "input", "data", "literal", "text"];
const WRITING_TOOL =
  /(?:^|_)(?:write|edit|create|update|replace|insert|append|patch|delete|remove|move|rename|copy)(?:_|$)/;
const PATH_FIELDS = ["path", "file_path", "filePath", "relative_path", "notebook_path", "destination", "new_path"];
const ORIGIN_FIELDS = ["source", "old_path"];

/** The tool's name in `snake_case` and its arguments. For Cortex's gateway, those of the tool that it calls. */
function toolOf(call: ToolCall): { name: string; strings(fields: string[]): string[] } {
  const own = call.kind === "mcp" ? call.tool : call.name;
  const relayed = own.endsWith("skill_mcp");
  const given = relayed ? call.args.arguments : call.args;
  const args = typeof given === "string" ? attempt((): unknown => JSON.parse(given)) : given;
  return {
    name: (relayed ? String(call.args.tool_name) : own).replace(/(?<=[a-z])(?=[A-Z])|-/g, "_").toLowerCase(),
    strings: (fields) =>
      fields.map((field) => isRecord(args) && args[field]).filter((value) => typeof value === "string"),
  };
}

/** The command line that a call runs, or types into a terminal that is already open. */
function commandLineOf(call: ToolCall): string | undefined {
  if (call.kind === "shell") return call.command;
  if (call.kind !== "other" && call.kind !== "mcp") return undefined;
  const { name, strings } = toolOf(call);
  if (!RUNNING_TOOL.test(name)) return undefined;
  const [tmux] = strings(["tmux_command"]);
  return tmux === undefined ? strings(COMMAND_FIELDS)[0]?.replace(/\r\n?/g, "\n") : `tmux ${tmux}`;
}

function filesChangedBy(call: ToolCall, cwd: string): Written[] {
  if (call.kind === "change")
    return call.changes.flatMap(({ path, movedTo }) => [path, movedTo ?? []].flat()).map((path) => ({ path }));
  if (call.kind !== "other" && call.kind !== "mcp") return [];
  const { name, strings } = toolOf(call);
  if (!WRITING_TOOL.test(name)) return [];
  const paths = strings(/move|rename/.test(name) ? [...PATH_FIELDS, ...ORIGIN_FIELDS] : PATH_FIELDS);
  return paths.map((path) => ({ path: resolve(cwd, path), withContents: /move|rename|delete/.test(name) }));
}

export const mayRunOrChange = (call: ToolCall): boolean =>
  call.kind === "change" || commandLineOf(call) !== undefined || filesChangedBy(call, "/").length > 0;

/** After a syntax error, every piece between separators counts as a command too. */
export function readScript(line: string, cwd: string, language?: Language): ShellScript {
  const script = parseShell(line, cwd, unwrapRunners, language);
  if (script.cutShort !== "syntax") return script;
  const pieces = line.split(/[;&|()`\n]+/, 5000).map((piece) => plainCommand(piece.trim().split(/\s+/, 100)));
  return { ...script, commands: [...script.commands, ...pieces] };
}

/** A line that may be in either language counts as all that it would run in one or the other. */
function readCallScript(call: ToolCall, cwd: string): ShellScript {
  return languagesOf(call)
    .map((language) => readScript(commandLineOf(call) ?? "", cwd, language))
    .reduce((first, other) => ({
      ...(other.cutShort === "limit" ? other : first),
      commands: [...first.commands, ...other.commands],
      variables: new Map([...other.variables, ...first.variables]),
    }));
}

const scripts = new WeakMap<ToolCall, { cwd: string; script: ShellScript }>();

/** Parsed once, however many projects' rules ask. */
export function scriptOf(call: ToolCall, sessionCwd: string): ShellScript {
  const cwd = (call.kind === "shell" && call.cwd) || sessionCwd;
  const known = scripts.get(call);
  const script = known?.cwd === cwd ? known.script : readCallScript(call, cwd);
  scripts.set(call, { cwd, script });
  return script;
}

function stepOf(command: SimpleCommand, script: ShellScript, expander: Expander): Step {
  const words = command.argv.flatMap((word, at) => {
    const texts = expander.texts(word, command);
    // `PM="npm i"; $PM` is two words.
    return at === 0 && !word.static ? (texts[0] ?? "").split(" ") : texts;
  });
  return {
    ...invocationOf(words),
    pipeline: command.pipeline,
    redirected: command.redirections.map(({ target }) => target.text),
    environment() {
      const set = [...script.variables].flatMap(([name, values]) => values.map((value) => ({ name, value })));
      for (let each: SimpleCommand | undefined = command; each; each = each.wrapper) set.push(...each.assignments);
      return set.map(({ name, value }) => `${name}=${value.text}`);
    },
  };
}

function expanderOf(call: ToolCall, cwd: string, root: string, home: string): Expander {
  return new Expander(scriptOf(call, cwd), { cwd: (call.kind === "shell" && call.cwd) || cwd, root, home });
}

export function writtenBy(
  call: ToolCall,
  cwd: string,
  root: string,
  home: string,
  expander = expanderOf(call, cwd, root, home),
): Written[] {
  return [...filesChangedBy(call, cwd), ...filesWrittenBy(scriptOf(call, cwd), expander)];
}

/** `written` reads folders, so it is asked only where a rule has a path. */
export function readCall(call: ToolCall, cwd: string, root: string, home: string, only?: ReadonlySet<SimpleCommand>) {
  const script = scriptOf(call, cwd);
  const expander = expanderOf(call, cwd, root, home);
  return {
    expander,
    steps: script.commands
      .filter((command) => only?.has(command) ?? true)
      .flatMap((command) => {
        const [name, ...rest] = command.argv;
        const lower = name?.text.toLowerCase() ?? "";
        const step = stepOf(command, script, expander);
        // Where the file system ignores case, `Git` runs git.
        if (!name?.static || lower === name.text || !ignoresCase(root)) return step;
        return [step, stepOf({ ...command, argv: [{ ...name, text: lower }, ...rest] }, script, expander)];
      }),
    written: (): Written[] => writtenBy(call, cwd, root, home, expander),
  };
}
