// Setup and removal first become a plan, which only reads. A host that refuses therefore leaves every file as it was.

import { existsSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { CortexError } from "../../system/errors.js";
import { writePrivateFile } from "../../system/files.js";
import { slashedPath } from "../../system/real-path.js";
import type { SetupContext } from "./context.js";
import { applyEdits, type FileEdit, type FileOutcome, previewEdits } from "./file-edits.js";
import { type HostSetup, jsonFile } from "./host-setup.js";
import { describeLink, missingFromReadOnly, readOnlyLink, requireWritable } from "./read-only.js";
import { EMPTY_RECEIPT, readInstallation, receiptSchema, recognised, repairsFor, undo } from "./receipt.js";

export interface SetupPlan {
  edits: FileEdit[];
  /** What the user should know or do next. */
  notes: string[];
  /** Runs once the edits are applied. */
  finish(): void;
}

export function applyPlans(plans: readonly SetupPlan[], userHome: string): FileOutcome[] {
  const outcomes = applyEdits(
    plans.flatMap((plan) => plan.edits),
    userHome,
  );
  for (const plan of plans) plan.finish();
  return outcomes;
}

function emptyFolderAbove(path: string): string[] {
  const folder = dirname(path);
  if (!existsSync(folder)) return emptyFolderAbove(folder);
  return readdirSync(folder).length === 0 ? [folder] : [];
}

export function planInstall(setup: HostSetup, context: SetupContext): SetupPlan {
  const { draft, receipt: former = EMPTY_RECEIPT, stateFile, originalsFile } = readInstallation(setup, context);
  const original = undo(former, draft);
  const notes: string[] = [];

  const files = setup.files(context);
  for (const file of Object.keys(files)) {
    if (former.files.includes(file) || draft.text(file) === null) continue;
    const path = draft.pathOf(file);
    if (!setup.replacesFiles)
      throw new CortexError("conflict", `${path} was not written by this setup; move it away and try again`);
    notes.push(`This replaces another plugin at ${path}.`);
  }
  for (const file of former.files) draft.put(file, null);
  for (const [file, text] of Object.entries(files)) draft.put(file, text, file.endsWith(".sh") ? 0o755 : undefined);

  const settings = setup.settings(context, draft);
  const asked = context.todos ? setup.todos : undefined;
  const byHand = missingFromReadOnly(draft, [...settings, ...(asked ? [asked] : [])]);
  if (missingFromReadOnly(draft, settings).length > 0) throw new CortexError("config", byHand.join("\n"));
  // All else works without the todo tools.
  const todos = byHand.length > 0 ? undefined : asked;
  notes.push(...byHand);
  const changes = [...former.changes];
  for (const setting of [...settings, ...(todos ? [todos] : [])]) draft.apply(setting, changes);

  const folders = draft
    .edits()
    .flatMap(({ path }) => emptyFolderAbove(path))
    .filter((folder) => folder !== context.paths.userHome)
    .map((folder) => slashedPath(draft.home, folder));
  const receipt = receiptSchema.parse({
    files: Object.keys(files),
    changes,
    todos: context.todos,
    folders: [...new Set([...former.folders, ...folders])],
  });
  const undone = undo(receipt, draft);
  receipt.repairs = draft.files().flatMap((file) => repairsFor(file, undone.text(file), original.text(file)));

  let state: string | undefined;
  if (setup.receipt) draft.put(setup.receipt, jsonFile(receipt), 0o600);
  else {
    const blind = undo(recognised(setup, context, draft) ?? EMPTY_RECEIPT, draft);
    const needed = receipt.folders.length > 0 || draft.files().some((file) => blind.text(file) !== original.text(file));
    // Its files are left to `recognise`, so that a plugin which the user later puts in their place is not deleted.
    if (needed) state = jsonFile({ ...receipt, files: [] });
  }

  requireWritable(previewEdits(draft.edits()).flatMap(({ path, action }) => (action === "unchanged" ? [] : path)));
  notes.push(...setup.notes(context, draft));
  if (todos) {
    notes.push(
      `Todo tools are turned on (${todos.path.join(".")} in ${todos.file}), so that Cortex can see unfinished work. --no-todos declines this, and --remove restores the setting.`,
    );
  }
  const finish = (): void => {
    if (state) writePrivateFile(stateFile, state);
    else rmSync(stateFile, { force: true });
    rmSync(originalsFile, { force: true });
  };
  return { edits: draft.edits(), notes, finish };
}

export function planRemoval(setup: HostSetup, context: SetupContext): SetupPlan {
  const { draft, receipt, stateFile, originalsFile } = readInstallation(setup, context);
  if (!receipt) return { edits: [], notes: [], finish() {} };
  const undone = undo(receipt, draft);
  if (setup.receipt) undone.put(setup.receipt, null);
  const finish = (): void => {
    for (const folder of receipt.folders) mkdirSync(draft.pathOf(folder), { recursive: true });
    for (const file of [stateFile, originalsFile]) rmSync(file, { force: true });
  };
  const usersFiles = new Set(receipt.changes.map(({ file }) => draft.pathOf(file)));
  const locked = [...usersFiles].filter(readOnlyLink);
  return {
    edits: undone
      .edits()
      .flatMap((edit) => (locked.includes(edit.path) ? [] : { ...edit, keepsLink: usersFiles.has(edit.path) })),
    notes: locked.map(
      (path) => `${describeLink(readOnlyLink(path) ?? path)} Take Cortex's entries out of the source of ${path}.`,
    ),
    finish,
  };
}
