import { readdir } from "node:fs/promises";
import { join, type ParsedPath, posix } from "node:path";
import { setImmediate as yieldTurn } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { askGit } from "../../scope/git.js";
import type { Outline } from "./code.js";
import { type FileState, MAX_FILE_BYTES, readCode, stateOf } from "./files.js";

/** One search looks at the times of this many files, and at the content of the likeliest of them. */
const MAX_LISTED = 50_000;
const MAX_SEARCHED = { files: 2000, bytes: 8 * 1024 * 1024 };
/** A larger project is listed at most once in `RELIST_MS`, unless a cited file changes. */
const SMALL_PROJECT = 300;
const RELIST_MS = 60_000;
/** Without git there are no ignore rules to say what is a copy or a dependency. */
const NOT_SOURCE = /^(\..*|node_modules|dist|build|target|vendor|venv|__pycache__)$/;

type Listed = FileState & Pick<ParsedPath, "dir" | "name" | "ext"> & { path: string };

/** The files of a project at one time. */
export interface Survey {
  root: string;
  /** By `performance.now()`. */
  startedAt: number;
  /** Last changed first: code that moved went to a file that was written or renamed since. */
  files: Promise<Listed[]>;
  /** Unset until the files are counted. */
  large?: boolean;
}

const surveys = new LRUCache<string, Survey>({ max: 8 });
const outlines = new LRUCache<string, Outline & { stamp: string }>({
  maxSize: 16 * 1024 * 1024,
  sizeCalculation: (outline) => 512 + outline.hashes.byteLength + outline.indents.byteLength,
});

async function listWithGit(root: string): Promise<string[] | undefined> {
  const args = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];
  return (await askGit(root, args, { timeout: 5000, maxBuffer: 64 << 20 }))?.split("\0").filter(Boolean);
}

async function listByWalking(root: string): Promise<string[]> {
  const paths: string[] = [];
  const folders = [""];
  for (const folder of folders) {
    if (paths.length + folders.length > MAX_LISTED) break;
    for (const entry of await readdir(join(root, folder), { withFileTypes: true }).catch(() => [])) {
      if (entry.isFile()) paths.push(posix.join(folder, entry.name));
      else if (entry.isDirectory() && !NOT_SOURCE.test(entry.name)) folders.push(posix.join(folder, entry.name));
    }
  }
  return paths;
}

async function listFiles(root: string, onCount: (count: number) => void): Promise<Listed[]> {
  const paths = (await listWithGit(root)) ?? (await listByWalking(root));
  onCount(paths.length);
  const files: Listed[] = [];
  for (const [index, path] of paths.slice(0, MAX_LISTED).entries()) {
    if (index % 200 === 199) await yieldTurn();
    const state = stateOf(root, path);
    if (!state || state.size > MAX_FILE_BYTES) continue;
    const { dir, name, ext } = posix.parse(path);
    files.push({ path, dir, name, ext, ...state });
  }
  return files.sort((a, b) => b.changedAt - a.changedAt);
}

/** Shares a survey between the searches that can use it, but none that began before `notBefore`. */
export function surveyOf(root: string, notBefore: number): Survey {
  const now = performance.now();
  const last = surveys.get(root);
  if (last && last.large !== false && last.startedAt >= Math.max(notBefore, now - RELIST_MS)) return last;
  const files = listFiles(root, (count) => {
    survey.large = count > SMALL_PROJECT;
  });
  const survey: Survey = { root, startedAt: now, files };
  surveys.set(root, survey);
  return survey;
}

export function outlineOf(root: string, path: string, stamp: string | undefined): Outline {
  const key = `${root}\0${path}`;
  const known = outlines.get(key);
  if (known && known.stamp === stamp) return known;
  const { hashes = new Uint32Array(), indents = new Uint16Array() } = readCode(root, path) ?? {};
  if (stamp) outlines.set(key, { hashes, indents, stamp });
  return { hashes, indents };
}

/** Files of the same name, then the newest few, then those of the same kind in the same folder, of that kind, of any. */
function likeliest(files: readonly Listed[], origin: string): Listed[] {
  const { dir, name, ext } = posix.parse(origin);
  const tests: ((file: Listed, age: number) => boolean)[] = [
    (file) => file.name === name,
    (_, age) => age < 50,
    (file) => file.ext === ext && file.dir === dir,
    (file) => file.ext === ext,
    () => true,
  ];
  const ordered = new Set(tests.flatMap((test) => files.filter(test).slice(0, MAX_SEARCHED.files)));
  return [...ordered].filter(({ path }) => path !== origin).slice(0, MAX_SEARCHED.files);
}

/** The files that code from `origin` may have moved to, likeliest first. Lets other work run as it goes. */
export async function* destinationsOf(
  { root, files }: Survey,
  origin: string,
): AsyncGenerator<{ path: string; outline: Outline }> {
  let bytes = 0;
  for (const [index, { path, size, stamp }] of likeliest(await files, origin).entries()) {
    bytes += size;
    if (bytes > MAX_SEARCHED.bytes) return;
    if (index % 20 === 19) await yieldTurn();
    yield { path, outline: outlineOf(root, path, stamp) };
  }
}
