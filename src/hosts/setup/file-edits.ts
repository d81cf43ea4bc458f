import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmdirSync, rmSync, statSync } from "node:fs";
import { dirname, sep } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { CortexError } from "../../system/errors.js";
import { realPath } from "../../system/real-path.js";
import { restrictToOwner } from "../../system/windows.js";

/** A file's whole new text, or `null` to delete it. */
export interface FileEdit {
  path: string;
  text: string | null;
  /** For a new file; an existing one keeps its mode. */
  mode?: number;
  /** For a file of the user's: a deletion takes the target of a link, which then dangles as it did before setup. */
  keepsLink?: boolean;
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

function put(
  { path, mode, keepsLink }: Omit<FileEdit, "text">,
  content: string | Buffer | null,
  userHome: string,
): void {
  const target = lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ? realPath(path) : undefined;
  if (content !== null) {
    if (target && !existsSync(dirname(target)))
      throw new CortexError(
        "config",
        `${path} is a link to ${target}, whose folder is missing; restore that, or remove the link`,
      );
    mkdirSync(dirname(path), { recursive: true });
    // This writes through a symbolic link, as dotfile managers need, and keeps an existing file's mode.
    const tmpfileCreated = mode === 0o600 ? restrictToOwner : undefined;
    writeFileAtomic.sync(target ?? path, content, {
      tmpfileCreated,
      ...(!existsSync(path) && { mode: mode ?? 0o644 }),
    });
    return;
  }
  rmSync((keepsLink && target) || path, { force: true });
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
    for (const [index, edit] of edits.entries()) {
      const { path, text } = edit;
      if (outcomes[index]?.action === "unchanged") continue;
      const before = contentOf(path);
      const modeBefore = before ? statSync(path).mode : undefined;
      put(edit, text, userHome);
      undo.unshift(() => put({ path, mode: modeBefore, keepsLink: true }, before, userHome));
    }
  } catch (error) {
    for (const step of undo) step();
    throw error;
  }
  return outcomes;
}
