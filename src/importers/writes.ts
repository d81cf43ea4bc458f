// The writes that transcripts and other tools' memories have in common.

import { setTimeout as sleep } from "node:timers/promises";
import { type ImportedSource, storeWantedSources, wantedSources } from "../memory/imported/sessions.js";
import type { ScopeWrite } from "../memory/ledger.js";
import { type Turn, turnSource } from "../memory/sources.js";
import { MAX_SOURCE_BYTES } from "../model/fields.js";
import { clipBytes, endsOf } from "../text/clip.js";
import { stripInjected } from "../text/frame.js";
import { isWhollyHidden, redact } from "../text/redact.js";
import type { ImportJob } from "./importer.js";

/** A transaction holds at most about this much, so that it keeps the database for tens of milliseconds. */
export const BATCH = { rows: 200, characters: 128 * 1024 };
/** Longer than the interval at which another process retries a busy database. */
const PAUSE_MS = 12;
const MAX_BUSY_MS = 60;
let busyMs = 0;
let freeSince = 0;

/** Runs a write, and after enough of them leaves the database free for a prompt that is waiting for it. */
export async function paced<T>(write: () => Promise<T>): Promise<T> {
  const start = performance.now();
  // Reading the next batch may have left the database free for long enough.
  if (start - freeSince >= PAUSE_MS) busyMs = 0;
  const result = await write();
  freeSince = performance.now();
  busyMs += freeSince - start;
  if (busyMs > MAX_BUSY_MS) {
    busyMs = 0;
    await sleep(PAUSE_MS);
  }
  return result;
}

/** A turn as sources. The first is the one that a plugin captures. The middle of an over-long turn follows in more. */
export function sourcesOf({ text, ...turn }: Required<Turn>): ImportedSource[] {
  const said = (piece: string): ImportedSource => {
    const { source_id, content } = turnSource({ ...turn, text: piece });
    return { ...turn, source_id, content };
  };
  const sources = [said(stripInjected(text))];
  // Redacted as a whole, so that no cut separates a secret from what gives it away.
  const whole = text.length > MAX_SOURCE_BYTES / 8 ? redact(stripInjected(text)).trim() : "";
  if (Buffer.byteLength(whole) > MAX_SOURCE_BYTES) {
    const [start, end] = endsOf(whole, MAX_SOURCE_BYTES);
    for (let rest = whole.slice(start.length, whole.length - end.length); rest !== ""; ) {
      const piece = clipBytes(rest.slice(0, MAX_SOURCE_BYTES), MAX_SOURCE_BYTES);
      sources.push({ ...said(piece), ends: sources[0] });
      rest = rest.slice(piece.length);
    }
  }
  return sources.filter(({ content }) => !isWhollyHidden(content));
}

/** Stores the sources that the scope lacks and the user has not purged. With none, it takes no lock. */
export async function addSources(
  job: ImportJob,
  scopeId: string,
  sources: readonly ImportedSource[],
  options: { asPrompts?: boolean; alongside?(write: ScopeWrite): Promise<unknown> } = {},
): Promise<number> {
  const { wanted, purged } = await wantedSources(job, scopeId, sources);
  const store = async (write: ScopeWrite): Promise<number> => {
    const { length } = await storeWantedSources(write, wanted, options);
    await options.alongside?.(write);
    job.report.added(write.scope.scope_id, length);
    return length;
  };
  const added = wanted.length > 0 ? await paced(() => job.ledger.write(scopeId, store)) : 0;
  job.report.leftOut(sources.length - added, purged);
  return added;
}
