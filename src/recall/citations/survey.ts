import { execFile } from "node:child_process";
import { readdir } from "node:fs/promises";
import { join, posix } from "node:path";
import { setImmediate as yieldTurn } from "node:timers/promises";
import { promisify } from "node:util";
import { LRUCache } from "lru-cache";
import type { Outline } from "./code.js";
import { type FileState, MAX_FILE_BYTES, readCode, stateOf } from "./files.js";

/** One search looks at the times of this many files, and at the content of the likeliest of them. */
const MAX_LISTED = 10_000;
const MAX_SEARCHED = { files: 2000, bytes: 8 * 1024 * 1024 };
/** A larger project is listed at most once in `RELIST_MS`, unless a cited file changes. */
const SMALL_PROJECT = 300;
const RELIST_MS = 10_000;
/** Without git there are no ignore rules to say what is a copy or a dependency. */
const NOT_SOURCE = /^(\..*|node_modules|dist|build|target|vendor|venv|__pycache__)$/;

interface Survey {
  startedAt: number;
  paths: Promise<string[]>;
  /** Set once `paths` is known. */
  count?: number;
  states: Map<string, FileState | undefined>;
}

const surveys = new LRUCache<string, Survey>({ max: 8 });
const outlines = new LRUCache<string, Outline & { stamp: string }>({
  maxSize: 16 * 1024 * 1024,
  sizeCalculation: (outline) => 512 + outline.hashes.byteLength + outline.indents.byteLength,
});

async function listWithGit(root: string): Promise<string[]> {
  // A repository's own config could name a program to run as its file monitor.
  const args = ["-c", "core.fsmonitor=false", "ls-files", "-z", "--cached", "--others", "--exclude-standard"];
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("GIT_")));
  const { stdout } = await promisify(execFile)("git", args, { cwd: root, env, timeout: 5000, maxBuffer: 64 << 20 });
  return stdout.split("\0").filter(Boolean);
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

function surveyOf(root: string, notBefore: number): Survey {
  const now = performance.now();
  const last = surveys.get(root);
  if (last && last.startedAt >= notBefore) {
    if (last.count === undefined || (last.count > SMALL_PROJECT && now - last.startedAt < RELIST_MS)) return last;
  }
  const paths = listWithGit(root)
    .catch(() => listByWalking(root))
    .then((found) => {
      survey.count = found.length;
      return found;
    });
  const survey: Survey = { startedAt: now, paths, states: new Map() };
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

/** Lower is likelier: the same name, then the same kind of file in the same folder, then the same kind. */
function distanceFrom(origin: string): (path: string) => number {
  const from = posix.parse(origin);
  return (path) => {
    const { name, ext, dir } = posix.parse(path);
    if (name === from.name) return 0;
    if (ext !== from.ext) return 3;
    return dir === from.dir ? 1 : 2;
  };
}

/**
 * The files that code from `origin` may have moved to, likeliest first, within fixed limits. It uses no listing from
 * before `notBefore`, a time by `performance.now()`, and lets other work run as it goes.
 */
export async function* destinationsOf(
  root: string,
  origin: string,
  notBefore: number,
): AsyncGenerator<{ path: string; outline: Outline }> {
  const { paths, states } = surveyOf(root, notBefore);
  const distanceTo = distanceFrom(origin);
  const listed = (await paths)
    .filter((path) => path !== origin)
    .map((path) => ({ path, distance: distanceTo(path) }))
    .sort((a, b) => a.distance - b.distance)
    .slice(0, MAX_LISTED);

  const files: (FileState & { path: string; distance: number })[] = [];
  for (const [index, file] of listed.entries()) {
    if (index % 500 === 499) await yieldTurn();
    if (!states.has(file.path)) states.set(file.path, stateOf(root, file.path));
    const state = states.get(file.path);
    if (state && state.size <= MAX_FILE_BYTES) files.push({ ...file, ...state });
  }
  // Code that moved went to a file that was written or renamed since.
  files.sort((a, b) => a.distance - b.distance || b.changedAt - a.changedAt);

  let bytes = 0;
  for (const [index, { path, size, stamp }] of files.slice(0, MAX_SEARCHED.files).entries()) {
    bytes += size;
    if (bytes > MAX_SEARCHED.bytes) return;
    if (index % 20 === 19) await yieldTurn();
    yield { path, outline: outlineOf(root, path, stamp) };
  }
}
