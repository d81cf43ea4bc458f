import { hash } from "node:crypto";
import { readFileSync, statSync } from "node:fs";
import { isFile } from "../../pipeline/call-files.js";
import type { SessionState, Slot } from "../../pipeline/hook.js";
import { fileStamp } from "../../system/files.js";

/** Digests of a file's path, stamp and content. `shape` ignores formatting, and is kept once the session has edited it. */
type Seen = [path: string, stamp: string, content: string, shape?: string];

const SEEN: Slot<Seen[]> = { name: "guard.seen", initial: [] };
/** The real paths that the session edited last. */
const EDITED: Slot<string[]> = { name: "guard.edited", initial: [] };
const MAX_SEEN = 1024;
const MAX_EDITED = 20;
/** A larger file is known by its stamp alone. */
const MAX_HASHED_BYTES = 2 * 1024 * 1024;
/** What formatters add, remove or exchange. */
const FORMATTING = /[\s"'`,;()]+/g;

const digest = (data: string | Buffer): string => hash("sha1", data, "base64url").slice(0, 10);
const shapeOf = (bytes: Buffer): string => digest(bytes.toString().replace(FORMATTING, ""));
const bytesOf = (path: string): Buffer =>
  statSync(path).size > MAX_HASHED_BYTES ? Buffer.from(fileStamp(path)) : readFileSync(path);

/** What one agent has seen of which files, by real path. */
export class SeenFiles {
  constructor(private readonly state: SessionState) {}

  get edited(): readonly string[] {
    return this.state.get(EDITED);
  }

  /** For a file that exists. */
  status(path: string): "unread" | "changed" | "current" {
    const [, stamp, content, shape] = this.find(path) ?? [];
    if (stamp === undefined) return "unread";
    if (stamp === digest(fileStamp(path))) return "current";
    const bytes = bytesOf(path);
    return content === digest(bytes) || (shape !== undefined && shape === shapeOf(bytes)) ? "current" : "changed";
  }

  /** Notes that the agent knows the file's present content. */
  record(path: string, how: "read" | "edited"): void {
    if (!isFile(path)) return;
    const known = this.find(path);
    const stamp = digest(fileStamp(path));
    const own = how === "edited" || known?.[3] !== undefined;
    if (known?.[1] === stamp && own === (known[3] !== undefined)) return;
    const bytes = bytesOf(path);
    const seen: Seen = [digest(path), stamp, digest(bytes)];
    if (own) seen.push(shapeOf(bytes));
    this.state.set(SEEN, [...this.state.get(SEEN).filter((other) => other !== known), seen].slice(-MAX_SEEN));
    if (how === "edited" && this.edited.at(-1) !== path) {
      this.state.set(EDITED, [...this.edited.filter((other) => other !== path), path].slice(-MAX_EDITED));
    }
  }

  private find(path: string): Seen | undefined {
    const key = digest(path);
    return this.state.get(SEEN).findLast(([seen]) => seen === key);
  }
}
