// Where the hosts keep their notes on projects, and the user's own instruction files.
import { createReadStream, existsSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, join, parse } from "node:path";
import { text } from "node:stream/consumers";
import type { HostFiles, Place } from "../../../config/host-folders.js";
import { attempt } from "../../../system/errors.js";
import { realPath } from "../../../system/real-path.js";

type Machine = Omit<Place, "root">;

const NOTES = "memory";
const HEAD_BYTES = 256 * 1024;

const namesIn = (folder: string): string[] => attempt(() => readdirSync(folder).sort()) ?? [];
const isFile = (path: string): boolean => attempt(() => statSync(path).isFile()) ?? false;
const slugOf = (folder: string): string => folder.replace(/[^a-zA-Z0-9]/g, "-");

/** The host that keeps notes, and its folder with one entry for each project. */
export function notesKeeper(
  hosts: readonly HostFiles[],
  { env, paths }: Machine,
): { name: string; folder: string } | undefined {
  return hosts.flatMap(({ name, folders }) => {
    const folder = folders.user(env, paths).notes;
    return folder ? { name, folder } : [];
  })[0];
}

export const notesFolderOf = (projects: string, repository: string): string =>
  join(projects, slugOf(repository), NOTES);

export const notesIn = (folder: string): string[] =>
  namesIn(folder)
    .filter((name) => name.endsWith(".md"))
    .map((name) => join(folder, name))
    .filter(isFile);

/** The files that match `projects/NAME/memory/NAME.md` at or below `path`, which may be a copy of a whole home. */
export function notesBelow(path: string, projects: string): string[] {
  const isProjects = (folder: string): boolean => basename(folder) === basename(projects);
  const isNotes = (folder: string): boolean => basename(folder) === NOTES && isProjects(dirname(dirname(folder)));
  if (isFile(path)) return path.endsWith(".md") && isNotes(dirname(path)) ? [path] : [];
  const tops = [path, join(path, basename(projects)), join(path, basename(dirname(projects)), basename(projects))];
  const folders = tops.filter(isProjects).flatMap((top) => namesIn(top).map((name) => join(top, name, NOTES)));
  return [path, join(path, NOTES), ...folders].filter(isNotes).flatMap(notesIn);
}

/** The instruction files that the user wrote for any host, each once. */
export function instructionFiles(hosts: readonly HostFiles[], { env, paths }: Machine): string[] {
  const files = hosts.flatMap(({ folders }) => folders.user(env, paths).instructions?.find(isFile) ?? []);
  return files.filter((file, index) => files.findIndex((other) => realPath(other) === realPath(file)) === index);
}

/** A slug keeps no punctuation, so the folder is found by trying the names that exist. */
function folderWithSlug(slug: string, from: string): string | undefined {
  for (const path of namesIn(from).map((name) => join(from, name))) {
    if (slugOf(path) === slug && existsSync(path)) return path;
    const found = slug.startsWith(`${slugOf(path)}-`) ? folderWithSlug(slug, path) : undefined;
    if (found) return found;
  }
  return undefined;
}

/** The project that a folder of notes is about. The transcripts beside it name it even when it is gone. */
export async function projectOfNotes(folder: string): Promise<string | undefined> {
  const project = dirname(folder);
  const named: string[] = [];
  for (const file of namesIn(project).filter((name) => name.endsWith(".jsonl"))) {
    const head = await text(createReadStream(join(project, file), { end: HEAD_BYTES })).catch(() => "");
    const cwd = attempt((): string => JSON.parse(/"cwd":\s*("(?:[^"\\]|\\.)*")/.exec(head)?.[1] ?? ""));
    if (cwd && slugOf(cwd) === basename(project)) return cwd;
    if (cwd) named.push(cwd);
  }
  return folderWithSlug(basename(project), parse(folder).root) ?? named[0];
}
