import type { Author } from "../../model/author.js";
import type { Refusal } from "../../model/sync.js";
import { describeIssues } from "../../system/validate.js";
import { Intake } from "../entries/intake.js";
import { type Entry, entrySchema } from "../entries/schema.js";
import { applyEntries } from "../entries/stream.js";
import type { ScopeWrite } from "../ledger.js";

const syncedEntry = entrySchema("synced");

/** Stores a page as it came over the network. An entry that is malformed or not allowed is refused alone. */
export async function receive(
  write: ScopeWrite,
  page: readonly unknown[],
  side: "server" | "laptop",
  self?: string | null,
): Promise<{ intake: Intake; refused: Refusal[]; authors: (Author & { index: number })[] }> {
  const refused: Refusal[] = [];
  const places = new Map<Entry, number>();
  for (const [index, raw] of page.entries()) {
    const parsed = syncedEntry.safeParse(raw);
    if (parsed.success) places.set(parsed.data, index);
    else refused.push({ index, reason: describeIssues(parsed.error) });
  }
  const intake = new Intake(write, [...places.keys()], side);
  intake.self = self;
  await applyEntries(intake);
  for (const { entry, ...why } of intake.refused) refused.push({ index: places.get(entry) as number, ...why });
  const authors = [...intake.authors].flatMap(([entry, author]) =>
    author ? { ...author, index: places.get(entry) as number } : [],
  );
  return { intake, refused, authors };
}
