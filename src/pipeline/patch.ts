import { resolve } from "node:path";
import type { FileChange } from "./events.js";

const OPS = { Add: "write", Update: "modify", Delete: "delete" } as const;
const HEADER = /^\*\*\* (Add|Update|Delete) File:\s*(.+)$/s;
const MOVE = /^\*\*\* Move to:\s*(.+)$/s;

/**
 * The files that an `apply_patch` text touches, with one edit for each run of removed and added lines.
 * It is more lenient than any host, so that a guard sees every file of a patch that a host would accept.
 */
export function parsePatch(patch: string, cwd: string): FileChange[] {
  const changes: FileChange[] = [];
  let removed: string[] = [];
  let added: string[] = [];
  const endRun = (): void => {
    const change = changes.at(-1);
    const [whole] = change?.op === "write" ? change.edits : [];
    if (whole) whole.after += added.map((line) => `${line}\n`).join("");
    else if (removed.length + added.length > 0)
      change?.edits.push({ before: removed.join("\n"), after: added.join("\n") });
    removed = [];
    added = [];
  };

  for (const line of [...patch.split(/\r?\n/), ""]) {
    if (line.startsWith("+")) added.push(line.slice(1));
    else if (line.startsWith("-")) removed.push(line.slice(1));
    else {
      endRun();
      const [, verb, path] = HEADER.exec(line.trim()) ?? [];
      const destination = MOVE.exec(line.trim())?.[1];
      const current = changes.at(-1);
      if (path) {
        const op = OPS[verb as keyof typeof OPS];
        changes.push({ path: resolve(cwd, path), op, edits: op === "write" ? [{ before: "", after: "" }] : [] });
      } else if (destination && current) current.movedTo = resolve(cwd, destination);
    }
  }
  return changes;
}
