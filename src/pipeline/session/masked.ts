// A value that was masked once stays masked in its session. The session's state holds only keyed hashes, and the key
// is in a file of its own, so a copy of the database does not let anyone test guesses.
import { createHash } from "node:crypto";
import { join } from "node:path";
import type { Paths } from "../../config/paths.js";
import { generatedSecret } from "../../config/token.js";
import { latestSlots } from "../../memory/hook-data.js";
import type { Ledger } from "../../memory/ledger.js";
import { secretsIn } from "../../text/redact.js";
import { type HashedValue, MaskedValues } from "../../text/secrets/masked-values.js";
import { secretsOfCall } from "../actions/call-secrets.js";
import type { HookEvent } from "../events.js";
import type { SessionState, Slot } from "../hook.js";

const MASKED: Slot<readonly HashedValue[]> = { name: "masked-values", initial: [] };
const RECENT_SESSIONS = 4;

const keyOf =
  ({ dataDir }: Paths) =>
  (): Buffer =>
    createHash("sha256")
      .update(generatedSecret(join(dataDir, "mask-key")))
      .digest();

function secretsOf(event: HookEvent): string[] {
  if (event.type === "Message") return secretsIn(event.text);
  if (event.type === "Stop") return secretsIn(event.reply);
  if (event.type === "PreToolUse") return secretsOfCall(event.call);
  return event.type === "PostToolUse" ? secretsOfCall(event.call, event.output) : [];
}

/** The session's values, with those of this event added. */
export function maskedAfter(event: HookEvent, mainState: SessionState, paths: Paths): MaskedValues {
  const before = mainState.get(MASKED);
  const masked = new MaskedValues(keyOf(paths), before);
  for (const value of secretsOf(event)) masked.add(value);
  if (masked.hashes !== before) mainState.set(MASKED, masked.hashes);
  return masked;
}

/** For a write that does not name its session, as through MCP: the values of the scope's latest sessions that have any. */
export async function maskedInScope(
  { ledger, paths }: { ledger: Ledger; paths: Paths },
  scopeId: string,
): Promise<MaskedValues> {
  const slots = await latestSlots(ledger, scopeId, MASKED.name, RECENT_SESSIONS);
  return new MaskedValues(
    keyOf(paths),
    slots.flatMap((json) => JSON.parse(json)),
  );
}
