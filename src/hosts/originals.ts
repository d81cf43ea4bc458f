// A host's `remove` takes Cortex's settings out of a file as it stands. That cannot bring back what setup replaced or
// laid out anew, so for those files the original is kept, and restored if nobody has changed the file since.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { z } from "zod";
import { sha256 } from "../scope/id.js";
import { readJsonc, writePrivateFile } from "../system/files.js";
import type { HostSetup, SetupContext, SetupPlan } from "./host.js";
import { type FileOutcome, previewEdits } from "./setup/file-edits.js";

const originalsSchema = z.object({
  /** `written` is the hash of what setup left there. */
  files: z.array(z.object({ path: z.string(), text: z.string(), written: z.string() })),
  /** Were there but empty, so removal would take them for its own. */
  folders: z.array(z.string()),
});
type Originals = z.infer<typeof originalsSchema>;

const fileOf = (host: HostSetup, { paths }: SetupContext): string => join(paths.stateDir, `before-${host.name}.json`);
const textOf = (path: string): string | undefined => (existsSync(path) ? readFileSync(path, "utf8") : undefined);

/** Leaves out the files that have changed since setup. */
function readOriginals(host: HostSetup, context: SetupContext): Originals {
  const { files = [], folders = [] } = originalsSchema.safeParse(readJsonc(fileOf(host, context))).data ?? {};
  return { files: files.filter(({ path, written }) => sha256(textOf(path) ?? "") === written), folders };
}

function emptyFolderAbove(path: string): string[] {
  const folder = dirname(path);
  if (!existsSync(folder)) return emptyFolderAbove(folder);
  return readdirSync(folder).length === 0 ? [folder] : [];
}

/** Whether the host has Cortex's plugin or scripts. Settings alone may be the Go Cortex's, which has the same name. */
export function isSetUp(host: HostSetup, context: SetupContext): boolean {
  const isOwnFile = ({ path, action }: FileOutcome): boolean => action === "delete" && !path.endsWith(".json");
  return host.check(context).length > 0 && previewEdits(host.remove(context).edits).some(isOwnFile);
}

/** A plan, and what to call once its edits are applied. */
export type ReversiblePlan = SetupPlan & { finish(): void };

export function planInstall(host: HostSetup, context: SetupContext): ReversiblePlan {
  const { edits, notes } = host.install(context);
  const known = readOriginals(host, context);
  const undone = isSetUp(host, context) ? previewEdits(host.remove(context).edits) : [];
  const isUsers = (path: string): boolean => !undone.some((file) => file.path === path && file.action !== "unchanged");
  const texts = new Map(edits.filter(({ path }) => isUsers(path)).map(({ path }) => [path, textOf(path)]));
  for (const { path, text } of known.files) texts.set(path, text);
  const folders = [...new Set([...known.folders, ...edits.flatMap(({ path }) => emptyFolderAbove(path))])].filter(
    (folder) => folder !== context.paths.userHome,
  );
  const finish = (): void => {
    const removed = new Map(host.remove(context).edits.map(({ path, text }) => [path, text]));
    const files = [...texts].flatMap(([path, text]) =>
      text === undefined || !removed.has(path) || removed.get(path) === text
        ? []
        : { path, text, written: sha256(textOf(path) ?? "") },
    );
    const path = fileOf(host, context);
    if (files.length + folders.length === 0) rmSync(path, { force: true });
    else writePrivateFile(path, JSON.stringify({ files, folders }));
  };
  return { edits, notes, finish };
}

export function planRemoval(host: HostSetup, context: SetupContext): ReversiblePlan {
  const { edits, notes } = host.remove(context);
  const { files, folders } = readOriginals(host, context);
  return {
    edits: edits.map((edit) => files.find(({ path }) => path === edit.path) ?? edit),
    notes,
    finish() {
      for (const folder of folders) mkdirSync(folder, { recursive: true });
      rmSync(fileOf(host, context), { force: true });
    },
  };
}
