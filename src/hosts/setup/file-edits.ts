import { existsSync, mkdirSync, readdirSync, readFileSync, rmdirSync, rmSync, statSync } from "node:fs";
import { dirname, sep } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { restrictToOwner } from "../../system/windows.js";

/** A file's whole new text, or `null` to delete it. */
export interface FileEdit {
  path: string;
  text: string | null;
  /** For a new file; an existing one keeps its mode. */
  mode?: number;
}

export interface FileOutcome {
  path: string;
  action: "create" | "update" | "delete" | "unchanged";
}

const contentOf = (path: string): Buffer | null => (existsSync(path) ? readFileSync(path) : null);

function actionOf({ path, text }: FileEdit): FileOutcome["action"] {
  const present = contentOf(path);
  if (text === null) return present ? "delete" : "unchanged";
  if (!present) return "create";
  return present.equals(Buffer.from(text)) ? "unchanged" : "update";
}

/** What applying the edits would do. */
export function previewEdits(edits: readonly FileEdit[]): FileOutcome[] {
  return edits.map((edit) => ({ path: edit.path, action: actionOf(edit) }));
}

function put(path: string, content: string | Buffer | null, mode: number | undefined, userHome: string): void {
  if (content !== null) {
    mkdirSync(dirname(path), { recursive: true });
    // This writes through a symbolic link, as dotfile managers need, and keeps an existing file's mode.
    const tmpfileCreated = mode === 0o600 ? restrictToOwner : undefined;
    writeFileAtomic.sync(path, content, { tmpfileCreated, ...(!existsSync(path) && { mode: mode ?? 0o644 }) });
    return;
  }
  rmSync(path, { force: true });
  const isSpare = (folder: string): boolean =>
    !`${userHome}${sep}`.startsWith(`${folder}${sep}`) && existsSync(folder) && readdirSync(folder).length === 0;
  try {
    for (let folder = dirname(path); isSpare(folder); folder = dirname(folder)) rmdirSync(folder);
  } catch {
    // A linked or protected folder stays; it is empty and does no harm.
  }
}

/** Applies all edits or, when one fails, none. Folders below `userHome` that a deletion leaves empty go too. */
export function applyEdits(edits: readonly FileEdit[], userHome: string): FileOutcome[] {
  const outcomes = previewEdits(edits);
  const undo: (() => void)[] = [];
  try {
    for (const [index, { path, text, mode }] of edits.entries()) {
      if (outcomes[index]?.action === "unchanged") continue;
      const before = contentOf(path);
      const modeBefore = before ? statSync(path).mode : undefined;
      put(path, text, mode, userHome);
      undo.unshift(() => put(path, before, modeBefore, userHome));
    }
  } catch (error) {
    for (const step of undo) step();
    throw error;
  }
  return outcomes;
}
