// Every command and edit is checked against these, so they are read again only when they may have changed.
import { LRUCache } from "lru-cache";
import type { Candidate } from "../model/candidate.js";
import { attempt } from "../system/errors.js";
import { CANDIDATES } from "./kinds/candidate.js";
import type { Ledger } from "./ledger.js";
import { listRecords } from "./records.js";

const MAX_RULES = 10_000;
const MAX_SCOPES = 64;

type Rules = readonly Candidate<"rule">[];

const caches = new WeakMap<Ledger, LRUCache<string, { readAt: string; rules: Rules }>>();

export async function approvedRulesOf(ledger: Ledger, scopeId: string): Promise<Rules> {
  const cache = caches.get(ledger) ?? new LRUCache({ max: MAX_SCOPES });
  caches.set(ledger, cache);
  // The stamp does not wait for a busy database, as a read does.
  const readAt = attempt(() => ledger.store.rulesStamp?.());
  const cached = cache.get(scopeId);
  if (cached && cached.readAt === readAt) return cached.rules;
  const filter = { kinds: ["rule"], statuses: ["approved"], limit: MAX_RULES };
  const rules = (await listRecords(CANDIDATES, ledger, scopeId, filter)) as Rules;
  if (readAt !== undefined) cache.set(scopeId, { readAt, rules });
  return rules;
}
