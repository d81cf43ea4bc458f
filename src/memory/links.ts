import { randomUUID } from "node:crypto";
import { type Link, type LinkFields, linkFieldsSchema } from "../model/link.js";
import type { Memory } from "../model/memory.js";
import { type LinkRow, linksAt, supersededBy } from "../store/links.js";
import { type MemoryRow, memoryById } from "../store/memories.js";
import { type Db, type PublicId, publicId, type Store } from "../store/store.js";
import { CortexError } from "../system/errors.js";
import { validate } from "../system/validate.js";
import { redact } from "../text/redact.js";
import { locateMemory, type Target, writeRow } from "./ids.js";
import { finderOf } from "./kinds/kind.js";
import { LINKS, storeLink } from "./kinds/link.js";
import type { Ledger } from "./ledger.js";
import { toMemory } from "./memory.js";
import { removeOne } from "./team/purge.js";

const MAX_RELATED = 100;

async function toLink(store: Store, db: Db, row: LinkRow): Promise<Link> {
  const end = async (id: number): Promise<PublicId> => publicId(store, (await memoryById(db, id)) as MemoryRow);
  return {
    id: publicId(store, row),
    from: await end(row.from_row),
    to: await end(row.to_row),
    type: row.type as Link["type"],
    weight: row.weight,
    confidence: row.confidence,
    origin: row.origin,
    reasoning: row.reasoning,
    created_at: row.created_at,
  };
}

/** Whether `newer` supersedes `older`, directly or through others. */
export async function supersedes(db: Db, newer: number, older: number): Promise<boolean> {
  const reached = new Set([newer]);
  for (const row of reached) for (const next of await supersededBy(db, row)) reached.add(next);
  return reached.has(older);
}

/** Links two memories of one scope. `supersedes` hides `to` from recall for as long as `from` is active. */
export async function linkMemories(ledger: Ledger, from: Target, to: PublicId, input: LinkFields): Promise<Link> {
  const { type, weight = 1, confidence = 1, origin, reasoning } = validate(linkFieldsSchema, input);
  return writeRow(ledger, "memory", from, memoryById, async (write, start) => {
    const { row: end } = await locateMemory(ledger, write.db, { id: to, scope_id: write.scope.scope_id });
    if (start.id === end.id) throw new CortexError("validation", "a memory cannot be linked to itself");
    if (type === "supersedes" && (await supersedes(write.db, end.id, start.id))) {
      throw new CortexError("conflict", `memory ${to} already supersedes ${from.id}; remove that link first`);
    }
    const row = await storeLink(write, {
      uuid: randomUUID(),
      from_row: start.id,
      to_row: end.id,
      type,
      weight,
      confidence,
      origin: origin ? redact(origin) : null,
      reasoning: reasoning ? redact(reasoning) : null,
      created_at: write.now,
    });
    if (!row) throw new CortexError("conflict", "these memories already have that link");
    return toLink(write.store, write.db, row);
  });
}

export function unlink(ledger: Ledger, target: Target): Promise<void> {
  return writeRow(ledger, "link", target, finderOf(LINKS), async (write, row) => {
    await removeOne(write, LINKS, row);
  });
}

/** Active memories within `depth` links in either direction, nearest first, and the links that were followed. */
export function relatedMemories(
  ledger: Ledger,
  target: Target,
  depth = 1,
): Promise<{ memories: Memory[]; links: Link[] }> {
  return ledger.store.read(async (db) => {
    const { row: root, scope } = await locateMemory(ledger, db, target);
    const distances = new Map([[root.id, 0]]);
    const memories: Memory[] = [];
    const links = new Map<number, Link>();
    // A Map's iterator also visits entries added on the way, which makes this breadth first.
    for (const [id, distance] of distances) {
      for (const link of distance < depth ? await linksAt(db, id) : []) {
        const other = (await memoryById(db, link.from_row === id ? link.to_row : link.from_row)) as MemoryRow;
        if (!distances.has(other.id)) {
          if (other.retired_at || other.hidden_at || memories.length >= MAX_RELATED) continue;
          distances.set(other.id, distance + 1);
          memories.push(toMemory(ledger.store, scope.scope_id, other));
        }
        links.set(link.id, await toLink(ledger.store, db, link));
      }
    }
    return { memories, links: [...links.values()] };
  });
}
