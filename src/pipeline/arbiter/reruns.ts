// A command that is run again and again may write a log each time. That changes the working tree, but is no progress.
import { divertsOutput } from "../../shell/parse.js";
import { commandsOf, filesOverwrittenBy } from "../call-files.js";
import type { HookEvent } from "../events.js";
import type { HookContext } from "../hook.js";
import { digest } from "../session/progress.js";
import { nudgesOf, updateNudges } from "./silence.js";

const MAX_COMMANDS = 100;
/** What surrounds a command to show or keep its output. Changing these does not make it another command. */
const TRIMMINGS = new Set("cd echo printf date sleep true tee cat head tail grep rg wc ls".split(" "));

/** Notes whether a shell call tried something new since the user's prompt, or repeated a failure. */
export function noteCommand({ call, session, failed }: HookEvent<"PostToolUse">, context: HookContext): void {
  if (call.kind !== "shell") return;
  const all = commandsOf(call, session);
  const work = all.filter(({ program = "" }) => !TRIMMINGS.has(program));
  if (work.length === 0 && filesOverwrittenBy(call, session).length === 0) return;
  const key = digest(work.length > 0 ? work.map(({ argv }) => argv.map(({ text }) => text)) : call.command);
  const { commands = [] } = nudgesOf(context);
  if (!commands.includes(key)) {
    updateNudges(context, { commands: [...commands, key].slice(-MAX_COMMANDS), tried: true });
    return;
  }
  // Behind a pipe or `|| true`, the exit status of a command that writes a log is lost.
  const logs = all.some(({ program, redirections }) => program === "tee" || redirections.some(divertsOutput));
  if (failed || logs) updateNudges(context, { reran: true });
}
