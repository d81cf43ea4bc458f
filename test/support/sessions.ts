import { randomUUID } from "node:crypto";
import { resolve } from "node:path";
import { actionSources } from "../../src/memory/actions.js";
import { storeSources } from "../../src/memory/sources.js";
import { actionsOf } from "../../src/pipeline/actions/actions.js";

export const user = (content) => ({ author: "user", content });
export const agent = (content) => ({ author: "assistant", content });
export const ran = (command, output = "") => ({ call: { kind: "shell", command }, output, failed: false, exitCode: 0 });
export const failed = (command, output) => ({ ...ran(command, output), failed: true, exitCode: 1 });
export const edited = (path, before, after) => ({ change: { path, op: "modify", edits: [{ before, after }] } });
export const wrote = (path, after) => ({ change: { path, op: "write", edits: [{ before: "", after }] } });

/** Stores a session made of the steps above, one a minute from `start` on. Paths are relative to `root`. */
export function recordSession({ cortex, scopeId, root }, session_id, steps, start = "2026-03-02T10:00:00Z") {
  const rows = steps.flatMap(({ change, ...step }, index) => {
    const id = randomUUID();
    const call = change ? { kind: "change", changes: [{ ...change, path: resolve(root, change.path) }] } : step.call;
    const result = call && { output: "", failed: false, ...step, call: { id, name: "tool", args: {}, ...call } };
    const sources = result
      ? actionSources(session_id, actionsOf(result, { cwd: root, root }))
      : [{ ...step, source_id: id, session_id }];
    const occurred_at = new Date(new Date(start).getTime() + index * 60_000).toISOString();
    return sources.map((source) => ({ ...source, uuid: randomUUID(), occurred_at }));
  });
  return cortex.ledger.write(scopeId, (write) => storeSources(write, rows));
}
