// A conflict is a row whose head has a rival that says something else. Settling it is a revision like any other.
import { z } from "zod";
import { memoryById } from "../store/memories.js";
import { recordById } from "../store/records.js";
import { type Db, type PublicId, publicId } from "../store/store.js";
import { type AnyRevision, contestedIn, type RowOf, rowsByUuid } from "../store/sync-rows.js";
import { CortexError } from "../system/errors.js";
import { validate } from "../system/validate.js";
import { oneLine } from "../text/clip.js";
import { requireAccess } from "./access.js";
import { publishExperience, retireExperience } from "./candidates.js";
import { rivalsOf } from "./heads.js";
import { type Target, writeRow } from "./ids.js";
import type { Ledger } from "./ledger.js";
import { entityOf, putRecord } from "./records.js";
import { advanceHead } from "./revisions.js";
import { scopesFor } from "./scopes.js";

type Head = RowOf<"memories"> | RowOf<"records">;

export interface Version {
  uuid: string;
  revision: number;
  /** The one that every replica shows until the conflict is settled. */
  current: boolean;
  status: string;
  created_at: string;
  state: Record<string, unknown>;
  /** `state` as lines. */
  text: string;
}

interface Subject {
  /** The row's UUID. */
  id: string;
  kind: string;
  item_id: PublicId;
  scope_id: string;
}

export interface Conflict extends Subject {
  title: string;
  /** The current one first. */
  versions: Version[];
}

export const settlementSchema = z.object({
  keep: z.string().describe("The UUID of the version to keep."),
  seen: z.array(z.string()).optional().describe("The versions that were read; 409 if there is another."),
});

const isFilled = (value: unknown): boolean =>
  Array.isArray(value) ? value.length > 0 : value !== "" && value !== false;

function toVersion(head: Head, row: AnyRevision): Version {
  const { uuid, revision, created_at } = row;
  const state = JSON.parse(row.state);
  const { retired, ...shown } = state;
  const text = Object.entries(shown)
    .filter(([, value]) => isFilled(value))
    .map(
      ([name, value]) =>
        `${name}: ${typeof value === "string" ? value : JSON.stringify(value, (key, each) => (key === "anchor" ? undefined : each))}`,
    )
    .join("\n");
  const status = "status" in row ? row.status : retired ? "retired" : "active";
  return { uuid, revision, current: uuid === head.revision_uuid, status, created_at, state, text };
}

async function versionsOf(db: Db, head: Head): Promise<Version[]> {
  const uuids = [head.revision_uuid, ...rivalsOf(head)];
  const rows: AnyRevision[] = await ("kind" in head
    ? rowsByUuid(db, "record_revisions", uuids)
    : rowsByUuid(db, "memory_revisions", uuids));
  return rows.sort((a, b) => uuids.indexOf(a.uuid) - uuids.indexOf(b.uuid)).map((row) => toVersion(head, row));
}

function subjectOf({ store }: Ledger, scope_id: string, head: Head): Subject {
  return { id: head.uuid, kind: "kind" in head ? entityOf(head) : "memory", item_id: publicId(store, head), scope_id };
}

function titleOf(head: Head): string {
  if (!("kind" in head)) return head.title;
  if (head.kind === "handoff") return head.name;
  const { name, lesson, path, command } = JSON.parse(head.state);
  return `${head.kind}: ${oneLine(name ?? lesson ?? path ?? command, 120)}`;
}

/** From one scope, or from all that the caller may read. */
export function listConflicts(ledger: Ledger, scopeId: string | undefined, limit = 100): Promise<Conflict[]> {
  return ledger.store.read(async (db) => {
    const names = new Map((await scopesFor(ledger, db, scopeId)).map((scope) => [scope.id, scope.scope_id]));
    const records = await contestedIn(db, "records", [...names.keys()], limit);
    const memories = await contestedIn(db, "memories", [...names.keys()], limit - records.length);
    const conflicts: Conflict[] = [];
    for (const head of [...records, ...memories]) {
      const subject = subjectOf(ledger, names.get(head.scope_key) as string, head);
      conflicts.push({ ...subject, title: titleOf(head), versions: await versionsOf(db, head) });
    }
    return conflicts;
  });
}

/** Memories and records number their rows apart, so only a UUID names a conflict. */
async function headByUuid(db: Db, id: PublicId): Promise<Head | undefined> {
  return typeof id === "string" ? ((await memoryById(db, id)) ?? recordById(db, id)) : undefined;
}

/** Makes one version the head, on top of them all. The others stay in the history. */
export function settleConflict(
  ledger: Ledger,
  target: Target,
  input: z.input<typeof settlementSchema>,
): Promise<Subject & { revision: number }> {
  const { keep, seen } = validate(settlementSchema, input);
  return writeRow(ledger, "conflict", target, headByUuid, async (write, head) => {
    const subject = subjectOf(ledger, write.scope.scope_id, head);
    if (subject.kind === "candidate") requireAccess(write.access, subject.scope_id, "review");
    if (!head.contested)
      throw new CortexError("conflict", `this ${subject.kind} has no conflict; it may have been settled meanwhile`);
    const versions = await versionsOf(write.db, head);
    const kept = versions.find(({ uuid }) => uuid === keep);
    if (!kept || versions.some(({ uuid }) => seen && !seen.includes(uuid))) {
      throw new CortexError("conflict", "those are not the conflict's versions now; read it and try again", {
        versions,
      });
    }
    const state = kept.state as never;
    if (!("kind" in head)) return { ...subject, revision: (await advanceHead(write, head, state, "settle")).revision };
    if (head.kind === "experience") {
      await (kept.status === "approved" ? publishExperience(write, head, state) : retireExperience(write, head));
    }
    return { ...subject, revision: (await putRecord(write, head, kept.status, state, { settle: true })).revision };
  });
}
