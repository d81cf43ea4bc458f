import { randomBytes } from "node:crypto";
import { LRUCache } from "lru-cache";
import { MaskedValues } from "../../text/secrets/masked-values.js";

const sessions = new LRUCache<string, MaskedValues>({ max: 1000 });

/** The values masked so far in a session that is being read, with these added. Nothing of them is stored. */
export function maskedSoFar(sessionId: string, values: readonly string[]): MaskedValues | undefined {
  if (values.length > 0 && !sessions.has(sessionId)) sessions.set(sessionId, new MaskedValues(() => randomBytes(32)));
  const masked = sessions.get(sessionId);
  for (const value of values) masked?.add(value);
  return masked;
}

/** A second reading of a transcript must give what the first did. */
export const forgetMasked = (): void => sessions.clear();
