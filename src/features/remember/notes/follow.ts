import { dirname, resolve } from "node:path";
import { followedFiles, markFollowed, mirroredIn } from "../../../memory/followed-files.js";
import { asUser } from "../../../memory/user-scope.js";
import { type MemoryContext, memoryHook } from "../../../pipeline/hook.js";
import { isUsersOwn } from "../../../pipeline/host-profile.js";
import type { Hit } from "../../../recall/types.js";
import { USER_SCOPE } from "../../../scope/id.js";
import { attempt } from "../../../system/errors.js";
import { fileStamp, readUserFile } from "../../../system/files.js";
import { redact } from "../../../text/redact.js";
import { notesFolderOf, notesIn } from "./find.js";

async function refresh(_event: unknown, { ledger, scopeId, project, log }: MemoryContext): Promise<undefined> {
  const user = asUser(ledger);
  const followed = await followedFiles(user);
  const files = new Map(followed.flatMap((file) => (file.scope_id ? [[file.path, file]] : [])));
  const folders = new Map([...files.values()].flatMap((file) => (file.keeper ? [[dirname(file.path), file]] : [])));
  for (const projects of followed.filter(({ scope_id }) => !scope_id)) {
    const folder = notesFolderOf(projects.path, project.checkout.repository);
    if (!folders.has(folder) && project.scope.rule !== "explicit")
      folders.set(folder, { ...projects, scope_id: scopeId });
  }
  for (const [folder, like] of folders)
    for (const path of notesIn(folder)) if (!files.has(path)) files.set(path, { ...like, path, stamp: "" });

  for (const { path, scope_id, keeper, stamp: seen } of files.values()) {
    const file = { path, scope_id, keeper, stamp: fileStamp(path) };
    if (file.stamp === seen) continue;
    const { readFollowed } = await import("./import.js");
    await readFollowed(user, file).catch((error) => {
      log.failure(`notes ${path}`, error);
      // It is tried again when it changes, and not at every session.
      return markFollowed(user, file);
    });
  }
}

export const followNotes = memoryHook({
  name: "memory-notes",
  tier: "memory",
  summary:
    "Keeps the memories that were imported from a host's notes or the user's instruction files in step with those files.",
  // Before the brief is made.
  stage: "track",
  liveOnly: true,
  standsDown: (host) => !isUsersOwn(host) && "a chat does not get the user's own files",
  on: { SessionStart: (event, context) => (event.session.subagent ? undefined : refresh(event, context)) },
});

/** The user's instructions as this host loads them, with the files that they include by `@path`. */
function loadedText({ host, env, paths }: MemoryContext): string {
  const read = (path: string): string | undefined => attempt(() => readUserFile(path));
  for (const file of host.folders.user(env, paths).instructions ?? []) {
    const text = read(file);
    if (text === undefined) continue;
    const included = [...text.matchAll(/^@(\S+)/gm)].map(([, path = ""]) =>
      read(
        resolve(
          dirname(file),
          path.replace(/^~(?=\/)/, () => paths.userHome),
        ),
      ),
    );
    return redact([text, ...included].join("\n")).replace(/<!--[\s\S]*?-->/g, "");
  }
  return "";
}

/**
 * The imported memories that this host reads from their files itself. Instructions are compared by their text, because
 * people keep one file under several names.
 */
export async function loadedByHost(context: MemoryContext): Promise<Pick<Hit, "kind" | "id">[]> {
  const { ledger, scopeId, host } = context;
  const notes = await mirroredIn(ledger, scopeId, host.name);
  const instructions = [
    ...(await mirroredIn(asUser(ledger), USER_SCOPE, "")),
    ...(await mirroredIn(ledger, scopeId, "")),
  ];
  const loaded = instructions.length > 0 ? loadedText(context) : "";
  const had = instructions.filter(({ content }) => content.split("\n").every((line) => loaded.includes(line.trim())));
  return [...notes, ...had].map(({ id }) => ({ kind: "memory", id }));
}
