// Items: JSON objects under a namespace and a key, as agent frameworks store them. Each is one memory, whose content
// is its address as a JSON list on the first line, and then the value exactly as it was sent.
import { z } from "zod";
import { body, MAX_MEMORY_BYTES } from "../../model/fields.js";
import { sha256 } from "../../scope/id.js";
import { type ItemRow, memoriesStartingWith } from "../../store/items.js";
import { activeMemoriesWith, type MemoryRow } from "../../store/memories.js";
import type { Db } from "../../store/store.js";
import { CortexError } from "../../system/errors.js";
import { isRecord } from "../../system/files.js";
import { validate } from "../../system/validate.js";
import { clipBytes } from "../../text/clip.js";
import { redact } from "../../text/redact.js";
import type { Ledger } from "../ledger.js";
import { retireMemoryIn, saveMemoryIn } from "../memories.js";
import { checkDepth } from "./filter.js";

const TOPIC = "item/";

export const namespaceSchema = z.array(z.string().min(1).max(1024)).max(32);
export const addressSchema = z.object({ namespace: namespaceSchema.min(1), key: z.string().max(4096) });

export type Address = z.infer<typeof addressSchema>;

export interface StoredItem extends Address {
  /** Text, so that no language's numbers are rounded on the way. */
  value_json: string;
  created_at: string;
  updated_at: string;
}

const lineOf = ({ namespace, key }: Address): string => JSON.stringify([...namespace, key]);
// Hashed, because topic keys are put in lower case and cut short.
const topicOf = (address: Address): string => TOPIC + sha256(lineOf(address)).slice(0, 32);

function parsed(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}

/** Every name and text inside `value`. */
function textsIn(value: unknown, depth = 0): string[] {
  checkDepth(depth);
  if (typeof value === "string") return [value];
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([name, inner]) => [name, ...textsIn(inner, depth + 1)]);
}

/** `undefined` for a memory that someone has edited out of this form. */
function toItem({ content, topic_key, created_at, updated_at }: MemoryRow): StoredItem | undefined {
  const [line = ""] = content.split("\n", 1);
  const labels = z.array(z.string()).safeParse(parsed(line)).data ?? [];
  const address = { namespace: labels.slice(0, -1), key: labels.at(-1) ?? "" };
  const value_json = content.slice(line.length + 1);
  if (topicOf(address) !== topic_key || !isRecord(parsed(value_json))) return undefined;
  return { ...address, value_json, created_at, updated_at };
}

/** Two machines may each have created the item before they synced; the latest comes first. */
const rowsAt = (db: Db, scopeKey: number, address: Address): Promise<MemoryRow[]> =>
  activeMemoriesWith(db, scopeKey, { column: "topic_key", value: topicOf(address), personal: 0 });

/** Stores the value unchanged, or refuses it: a program that reads it back cannot work with a masked one. */
export async function putItem(ledger: Ledger, scopeId: string, address: Address, valueJson: string): Promise<void> {
  const line = lineOf(address);
  const content = `${line}\n${valueJson}`;
  validate(z.object({ item: body(MAX_MEMORY_BYTES) }), { item: content });
  const value = parsed(valueJson);
  if (!isRecord(value)) throw new CortexError("validation", "value_json must be the text of a JSON object");
  // JSON's escapes can hide a secret from the patterns, so each text is also tried by itself.
  const texts = [...textsIn(address), ...textsIn(value)].map((text) => text.toWellFormed().replaceAll("\0", ""));
  if ([content, ...texts].some((text) => redact(text) !== text)) {
    const message = "the item holds a <private> tag or what looks like a secret, which Cortex never stores";
    throw new CortexError("validation", `${message}; nothing was written`);
  }
  const fields = { title: clipBytes(line, 200), content, topic_key: topicOf(address), type: "fact", origin: "ai" };
  await ledger.write(scopeId, (write) => saveMemoryIn(write, fields));
}

export function getItem(ledger: Ledger, scopeId: string, address: Address): Promise<StoredItem | undefined> {
  return ledger.read(scopeId, async (db, scope) => {
    const [row] = scope ? await rowsAt(db, scope.id, address) : [];
    return row && toItem(row);
  });
}

/** Retires the item's memory, if there is one. */
export async function deleteItem(ledger: Ledger, scopeId: string, address: Address): Promise<void> {
  // Deleting nothing must not make the scope known.
  if (!(await ledger.store.read((db) => ledger.find(db, scopeId, "write")))) return;
  await ledger.write(scopeId, async (write) => {
    for (const row of await rowsAt(write.db, write.scope.id, address)) {
      await retireMemoryIn(write, row);
    }
  });
}

/** The items in a namespace and below it, most recently changed first. */
export function itemsUnder(
  ledger: Ledger,
  scopeId: string,
  prefix: readonly string[],
): Promise<{ item: StoredItem; row: ItemRow }[]> {
  const content = `[${prefix.map((label) => `${JSON.stringify(label)},`).join("")}`;
  return ledger.read(scopeId, async (db, scope) => {
    const latest = new Map<string, ItemRow>();
    for (const row of scope ? await memoriesStartingWith(db, scope.id, { topic_key: TOPIC, content }) : []) {
      if (!latest.has(row.topic_key)) latest.set(row.topic_key, row);
    }
    return [...latest.values()].flatMap((row) => {
      const item = toItem(row);
      return item ? { item, row } : [];
    });
  });
}

function byLabels(a: readonly string[], b: readonly string[]): number {
  const at = a.findIndex((label, index) => label !== b[index]);
  if (at < 0) return a.length - b.length;
  return (a[at] as string) < (b[at] ?? "") ? -1 : 1;
}

/** The namespaces that hold an item, in order. In `prefix` and `suffix`, `*` stands for any one label. */
export async function listNamespaces(
  ledger: Ledger,
  scopeId: string,
  { prefix = [], suffix = [], max_depth }: { prefix?: string[]; suffix?: string[]; max_depth?: number },
): Promise<string[][]> {
  const fits = (namespace: string[], pattern: string[], from: number): boolean =>
    pattern.length <= namespace.length && pattern.every((label, at) => [namespace[from + at], "*"].includes(label));
  const fixed = prefix.includes("*") ? prefix.slice(0, prefix.indexOf("*")) : prefix;
  const namespaces = (await itemsUnder(ledger, scopeId, fixed))
    .map(({ item }) => item.namespace)
    .filter((namespace) => fits(namespace, prefix, 0) && fits(namespace, suffix, namespace.length - suffix.length))
    .map((namespace) => namespace.slice(0, max_depth));
  return [...new Map(namespaces.map((namespace) => [JSON.stringify(namespace), namespace])).values()].sort(byLabels);
}
