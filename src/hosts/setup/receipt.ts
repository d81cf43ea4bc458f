// The receipt says what setup did to a host. `undo` is the one way in which that is taken back.

import { join } from "node:path";
import { z } from "zod";
import { sha256 } from "../../scope/id.js";
import { CortexError } from "../../system/errors.js";
import { readJsonc } from "../../system/files.js";
import { slashedPath } from "../../system/real-path.js";
import type { SetupContext } from "./context.js";
import { changeSchema, Draft } from "./draft.js";
import type { HostSetup } from "./host-setup.js";

/**
 * Taking a setting back restores its value but not always its spelling, such as its quotes. If the file then hashes to
 * `hash`, nobody else has changed it, and `text` between its first `head` and last `tail` characters gives the
 * original. `null` deletes the file. Only this part is kept, since the rest may hold the user's secrets.
 */
const repairSchema = z.object({
  file: z.string(),
  hash: z.string(),
  head: z.number(),
  tail: z.number(),
  text: z.string().nullable(),
});
type Repair = z.infer<typeof repairSchema>;

export const receiptSchema = z.object({
  /** Cortex's own files. */
  files: z.array(z.string()),
  changes: z.array(changeSchema),
  todos: z.boolean(),
  repairs: z.array(repairSchema).default([]),
  /** Folders that were there but empty. Removal prunes empty folders, and puts these back. */
  folders: z.array(z.string()).default([]),
});
export type Receipt = z.infer<typeof receiptSchema>;

export const EMPTY_RECEIPT: Receipt = { files: [], changes: [], todos: false, repairs: [], folders: [] };

/** What turns the text that `undo` leaves into the original, if they differ. */
export function repairsFor(file: string, undone: string | null, original: string | null): Repair[] {
  if (undone === original) return [];
  const [from, to] = [undone ?? "", original ?? ""];
  const shortest = Math.min(from.length, to.length);
  let [head, tail] = [0, 0];
  while (head < shortest && from[head] === to[head]) head++;
  while (head + tail < shortest && from.at(-1 - tail) === to.at(-1 - tail)) tail++;
  return [{ file, hash: sha256(from), head, tail, text: original?.slice(head, to.length - tail) ?? null }];
}

/** A copy of the draft without what the receipt lists. Whatever the user has changed since setup stays. */
export function undo(receipt: Receipt, installed: Draft): Draft {
  const draft = installed.copy();
  for (const change of receipt.changes.toReversed()) draft.undo(change);
  for (const file of receipt.files) draft.put(file, null);
  for (const { file, hash, head, tail, text } of receipt.repairs) {
    const undone = draft.text(file) ?? "";
    if (sha256(undone) !== hash) continue;
    draft.put(file, text === null ? null : undone.slice(0, head) + text + undone.slice(undone.length - tail));
  }
  return draft;
}

export interface Installation {
  /** The host's files as they are. */
  draft: Draft;
  /** `undefined` if Cortex is not set up there. */
  receipt?: Receipt;
  /** For a host whose folder takes no receipt. */
  stateFile: string;
  /** Where the first release kept the files that setup had replaced. The next setup or removal deletes it. */
  originalsFile: string;
}

export function recognised(setup: HostSetup, context: SetupContext, draft: Draft): Receipt | undefined {
  const found = setup.recognise?.(context, draft);
  return found && { ...EMPTY_RECEIPT, ...found };
}

export function readInstallation(setup: HostSetup, context: SetupContext): Installation {
  const draft = new Draft(setup.home(context), setup.formatOf);
  const stateFile = join(context.paths.stateDir, `setup-${setup.name}-${sha256(draft.home).slice(0, 8)}.json`);
  const originalsFile = join(context.paths.stateDir, `before-${setup.name}.json`);
  const path = setup.receipt ? draft.pathOf(setup.receipt) : stateFile;
  const saved = readJsonc(path);
  const stored = receiptSchema.safeParse(saved).data;
  const evident = setup.receipt && stored ? undefined : recognised(setup, context, draft);
  if (saved && !stored && !evident) {
    throw new CortexError(
      "config",
      `${path} is damaged; delete ${setup.receipt ? "its folder" : "it"} and run setup again`,
    );
  }
  let receipt = stored ?? evident;
  if (stored && evident) {
    // The user may have moved Cortex's settings to another file since.
    const moved = evident.changes.filter(({ file }) => !stored.changes.some((change) => change.file === file));
    receipt = { ...stored, files: evident.files, changes: [...stored.changes, ...moved] };
  }
  return { draft, receipt: receipt && withOriginals(receipt, draft, originalsFile), stateFile, originalsFile };
}

const originalsSchema = z.object({
  /** `written` is the hash of what setup left there. */
  files: z.array(z.object({ path: z.string(), text: z.string(), written: z.string() })),
  folders: z.array(z.string()),
});

function withOriginals(receipt: Receipt, draft: Draft, originalsFile: string): Receipt {
  const originals = originalsSchema.safeParse(readJsonc(originalsFile)).data;
  if (!originals) return receipt;
  const undone = undo(receipt, draft);
  const repairs = originals.files.flatMap(({ path, text, written }) => {
    const file = slashedPath(draft.home, path);
    return sha256(draft.text(file) ?? "") === written ? repairsFor(file, undone.text(file), text) : [];
  });
  const folders = originals.folders.map((folder) => slashedPath(draft.home, folder));
  return { ...receipt, repairs: [...receipt.repairs, ...repairs], folders: [...receipt.folders, ...folders] };
}
