import { randomUUID } from "node:crypto";
import { resolve } from "node:path";
import { actionSources } from "../../src/memory/actions.js";
import type { Ledger } from "../../src/memory/ledger.js";
import { gitColumns, storeSources } from "../../src/memory/sources.js";
import { actionsOf } from "../../src/pipeline/actions/actions.js";
import type { FileChange, ToolAction } from "../../src/pipeline/events.js";

type Step = { author: string; content: string } | { call: ToolAction; output: string; exitCode?: number };

const changed = (change: FileChange): Step => ({ call: { kind: "change", changes: [change] }, output: "" });

export const user = (content: string): Step => ({ author: "user", content });
export const agent = (content: string): Step => ({ author: "assistant", content });
export const ran = (command: string, output = ""): Step => ({ call: { kind: "shell", command }, output, exitCode: 0 });
export const failed = (command: string, output: string): Step => ({ ...ran(command, output), exitCode: 1 });
export const edited = (path: string, before: string, after: string): Step =>
  changed({ path, op: "modify", edits: [{ before, after }] });
export const wrote = (path: string, after: string): Step =>
  changed({ path, op: "write", edits: [{ before: "", after }] });

function sourcesOf(step: Step, session_id: string, root: string) {
  const id = randomUUID();
  if ("author" in step) return [{ ...step, source_id: id, session_id }];
  const call = { ...structuredClone(step.call), id, name: "tool", args: {} };
  for (const change of call.kind === "change" ? call.changes : []) change.path = resolve(root, change.path);
  const actions = actionsOf({ ...step, call, failed: !!step.exitCode }, { cwd: root, root });
  return actions ? actionSources(session_id, actions) : [];
}

/** Stores a session made of the steps above, one a minute from `start` on. Paths are relative to `root`. */
export function recordSession(
  { cortex, scopeId, root }: { cortex: { ledger: Ledger }; scopeId: string; root: string },
  session_id: string,
  steps: Step[],
  start: string | Date = "2026-03-02T10:00:00Z",
  position = {},
) {
  const rows = steps.flatMap((step, index) => {
    const occurred_at = new Date(new Date(start).getTime() + index * 60_000).toISOString();
    const when = { occurred_at, ...gitColumns(position) };
    return sourcesOf(step, session_id, root).map((source) => ({ ...source, uuid: randomUUID(), ...when }));
  });
  return cortex.ledger.write(scopeId, (write) => storeSources(write, rows));
}
