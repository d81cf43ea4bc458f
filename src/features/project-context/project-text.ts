// How text from a repository's files reaches the model: only Markdown from inside the project, in a frame that it
// cannot close.
import { statSync } from "node:fs";
import { dirname, relative, sep } from "node:path";
import { LRUCache } from "lru-cache";
import { filesReadBy, tookEffect } from "../../pipeline/call-files.js";
import type { Effect } from "../../pipeline/effects.js";
import type { HookEvent } from "../../pipeline/events.js";
import { CortexError, messageOf } from "../../system/errors.js";
import { fileStamp, readUserFile } from "../../system/files.js";
import { contains, realPath } from "../../system/real-path.js";
import { clipBytes } from "../../text/clip.js";
import { defuse } from "../../text/frame.js";

const TAG = "cortex-file";
const MARKDOWN = /\.(md|mdc|markdown)$/i;
const MAX_FILE_BYTES = 1024 * 1024;
const MAX_TOUCHED = 8;
const MAX_CACHED_CHARS = 8 * 1024 * 1024;

/** At most `maxBytes` with its frame, so that the injector never cuts the closing tag off. */
export function framed(what: string, name: string, body: string, maxBytes: number): string {
  const open = `<${TAG}>\n${what}, from ${defuse(JSON.stringify(clipBytes(name, 150)))}:\n`;
  const close = `\n</${TAG}>`;
  const cut = "\n[Cut here. Read the file for the rest.]";
  const room = maxBytes - Buffer.byteLength(open + close);
  const text = defuse(body.slice(0, maxBytes).trim());
  const fits = body.length <= maxBytes && Buffer.byteLength(text) <= room;
  return open + (fits ? text : clipBytes(text, room - cut.length) + cut) + close;
}

/** The effects of `attempt`, or if it throws, a notice that `path` was skipped. */
export function orSkipped(path: string, attempt: () => Effect<"inject" | "notify">[]): Effect<"inject" | "notify">[] {
  try {
    return attempt();
  } catch (error) {
    const cause = messageOf(error);
    const message = `Cortex skipped a file: ${cause.includes(path) ? cause : `${path}: ${cause}`}`;
    return [{ type: "notify", level: "warning", message, once: `skipped:${path}` }];
  }
}

/**
 * Makes a reader that parses each file once until it changes. The reader throws for a file that is not text, and for
 * a link that leaves the real folder `within` or leads to something other than Markdown, such as `.env`.
 */
export function markdownReader<T>(parse: (text: string, path: string) => T): (path: string, within?: string) => T {
  const cache = new LRUCache<string, { stamp: string } & ({ value: T } | { error: unknown })>({
    maxSize: MAX_CACHED_CHARS,
  });
  return (path, within) => {
    const key = `${within}\0${path}`;
    const stamp = fileStamp(path);
    const cached = cache.get(key);
    if (cached?.stamp === stamp) {
      if ("error" in cached) throw cached.error;
      return cached.value;
    }
    try {
      const text = markdownOf(path, within);
      const value = parse(text, path);
      cache.set(key, { stamp, value }, { size: text.length + key.length });
      return value;
    } catch (error) {
      cache.set(key, { stamp, error }, { size: key.length });
      throw error;
    }
  };
}

function markdownOf(path: string, within?: string): string {
  const real = realPath(path);
  if (within !== undefined && !(contains(within, real) && MARKDOWN.test(real))) {
    throw new CortexError("forbidden", `${path} is a link to something other than a Markdown file of this project`);
  }
  if (statSync(real).size > MAX_FILE_BYTES) throw new CortexError("too_large", `${path} is larger than 1 MiB`);
  return readUserFile(real) ?? "";
}

export interface Touched {
  /** The project's real root. */
  root: string;
  /** Real paths inside it. */
  files: string[];
}

const touchedByCall = new WeakMap<object, Touched>();

/** The project's own files that a call read or changed. Files under node_modules are left out, so a dependency cannot give instructions. */
export function touchedBy(event: HookEvent<"PostToolUse">, projectRoot: string): Touched {
  const { call, session } = event;
  const known = touchedByCall.get(call);
  if (known) return known;
  const named =
    call.kind === "change" ? call.changes.map(({ path, movedTo }) => movedTo ?? path) : filesReadBy(call, session);
  const paths = tookEffect(event) ? named.slice(0, MAX_TOUCHED).map(realPath) : [];
  const root = paths.length > 0 ? realPath(projectRoot) : projectRoot;
  const files = paths.filter(
    (path) => contains(root, path) && !relative(root, path).split(sep).includes("node_modules"),
  );
  touchedByCall.set(call, { root, files });
  return { root, files };
}

/** The folders that hold any of the files, each file's own first, up to and with the root. */
export function foldersAbove({ root, files }: Touched): string[] {
  const folders = new Set<string>();
  for (const file of files) {
    for (let folder = file; folder !== root; ) {
      folder = dirname(folder);
      folders.add(folder);
    }
  }
  return [...folders];
}
