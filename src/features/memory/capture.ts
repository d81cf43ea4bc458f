import { endSession, openSession } from "../../memory/sessions.js";
import { appendRedacted, type Turn, turnSource } from "../../memory/sources.js";
import type { HostName, Session } from "../../pipeline/events.js";
import type { Hook, HookContext } from "../../pipeline/hook.js";
import { codeOf } from "../../system/errors.js";
import { stripInjected } from "../../text/frame.js";
import { isWhollyHidden } from "../../text/redact.js";

/** Their plugin stores sessions and prompts itself, through the routes that older OpenCode plugins use. */
const OWN_BOOKKEEPING: readonly HostName[] = ["opencode", "opencode-2"];

const isOurs = (session: Session, { replaying }: HookContext): boolean =>
  !replaying && !session.subagent && !OWN_BOOKKEEPING.includes(session.host);

async function keep(
  session: Session,
  author: Turn["author"],
  text: string,
  { ledger, scopeId }: HookContext,
): Promise<void> {
  const source = turnSource({ session_id: session.id, author, text: stripInjected(text) });
  if (!isWhollyHidden(source.content)) await ledger.write(scopeId, (write) => appendRedacted(write, [source]));
}

export const capture: Hook = {
  name: "memory-capture",
  tier: "memory",
  summary:
    "Keeps each user prompt and each turn's final reply as a redacted source (`capture.prompts`, `capture.replies`).",
  // After recall, so that a prompt does not find itself.
  stage: "record",
  on: {
    async SessionStart({ session }, context) {
      if (isOurs(session, context))
        await openSession(context.ledger, context.scopeId, { id: session.id, directory: session.cwd });
    },
    async Message({ session, text, synthetic }, context) {
      if (context.config.capture.prompts && !synthetic && isOurs(session, context))
        await keep(session, "user", text, context);
    },
    async Stop({ session, reply }, context) {
      // OpenCode's plugin keeps a sub-agent's result as a passive memory.
      const kept = context.replaying || (session.subagent && OWN_BOOKKEEPING.includes(session.host));
      if (context.config.capture.replies && !kept) await keep(session, "assistant", reply, context);
    },
    async SessionEnd({ session }, context) {
      if (!isOurs(session, context)) return;
      await endSession(context.ledger, session.id).catch((error) => {
        // The session began before Cortex was set up, or its end was reported twice.
        if (codeOf(error) !== "not_found" && codeOf(error) !== "conflict") throw error;
      });
    },
  },
};
