// From a finished tool call to what is remembered of it. The hook and every host's importer come through here, which
// is why a live session and an imported one give the same actions.
import type { CallActions } from "../../memory/actions.js";
import type { SimpleCommand } from "../../shell/parse.js";
import { redact } from "../../text/redact.js";
import { commandsOf, tookEffect } from "../call-files.js";
import type { FileChange, ToolResult } from "../events.js";
import { commandAction } from "./command.js";
import { editAction } from "./edit.js";
import { shellChanges } from "./shell-changes.js";

/** A patch or a command line with more files than this is a bulk change, of which the first ones are kept. */
const MAX_EDITS = 200;

/** A command line without any of these neither runs Cortex nor spells out a change, and need not be parsed for that. */
const MAY_MATTER = /\b(?:cortex|mv|rm|sed|tee|apply_patch)\b|\$|(?<! 2)>(?!&)/;

const visibleLength = (text: string): number => text.replace(/\s+/g, "").length;

/** The same however a host words a change: as the model's patch for a hook, or as a diff in its transcript. */
const growthOf = (changes: readonly FileChange[]): number =>
  changes
    .flatMap(({ edits }) => edits)
    .reduce((sum, { before, after }) => sum + visibleLength(after) - visibleLength(before), 0);

/**
 * The redacted actions of one call: none for a call that only reads, or that was refused. `cwd` is where the call
 * started, and `root` the top of its project.
 */
export function actionsOf(result: ToolResult, { cwd, root }: { cwd: string; root: string }): CallActions | undefined {
  const { call, failed, occurrence = call.id } = result;
  // Some providers number the calls of each reply from 0, so the id alone does not name a call.
  if (call.kind === "change" && !failed) {
    const key = JSON.stringify([occurrence, growthOf(call.changes)]);
    return { key, actions: call.changes.slice(0, MAX_EDITS).map((change) => editAction(change, root)) };
  }
  if (call.kind !== "shell" || call.command.trim() === "" || !tookEffect(result)) return undefined;
  let parsed: readonly SimpleCommand[] | undefined;
  const parse = (): readonly SimpleCommand[] => (parsed ??= commandsOf(call, { cwd }));
  const commands = MAY_MATTER.test(call.command) ? parse() : [];
  // Cortex's own commands print what it recalls, and name what it is to forget.
  if (commands.some(({ program }) => program === "cortex")) return undefined;
  const edits = shellChanges(commands, failed)
    .slice(0, MAX_EDITS)
    .map((change) => editAction(change, root));
  const command = redact(call.command);
  // `cat > test.py <<EOF … && python test.py` writes first and then fails, so the edits come first.
  return { key: JSON.stringify([occurrence, command]), actions: [...edits, commandAction(command, parse, result)] };
}
