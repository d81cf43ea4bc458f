import { endSession, noteHost, openSession } from "../../memory/sessions.js";
import { gitColumns, type Turn, turnSource } from "../../memory/sources.js";
import { keepTurn } from "../../memory/waiting-turns.js";
import type { Session } from "../../pipeline/events.js";
import { type MemoryContext, memoryHook } from "../../pipeline/hook.js";
import { readHead } from "../../scope/git.js";
import { codeOf } from "../../system/errors.js";
import { stripInjected } from "../../text/frame.js";
import { isWhollyHidden } from "../../text/redact.js";

const isOurs = (session: Session, { host }: MemoryContext): boolean =>
  !session.subagent && !host.traits.pluginStoresPrompts;

/** The host's own name, without the version that some of its profiles add. */
const hostOf = ({ host }: Session): string => host.replace(/-\d+$/, "");

async function keep(
  session: Session,
  author: Turn["author"],
  text: string,
  { ledger, scopeId, project, deferred, time }: MemoryContext,
): Promise<void> {
  const when = { session_id: session.id, occurred_at: time };
  const turn = turnSource({ ...when, author, text: stripInjected(text) });
  const source = { ...turn, ...when, ...gitColumns(readHead(project.checkout)) };
  // The actions before it go into the log first.
  if (!isWhollyHidden(source.content)) await keepTurn(ledger, { scope_id: scopeId, source }, deferred.done());
}

export const capture = memoryHook({
  name: "memory-capture",
  tier: "memory",
  summary:
    "Keeps each user prompt and each turn's final reply as a redacted source (`capture.prompts`, `capture.replies`).",
  stage: "record",
  on: {
    async SessionStart({ session }, context) {
      if (isOurs(session, context))
        await openSession(context.ledger, context.scopeId, {
          id: session.id,
          directory: session.cwd,
          host: hostOf(session),
        });
    },
    async Message({ session, text, synthetic }, context) {
      if (context.keeps.prompts && !synthetic && isOurs(session, context)) await keep(session, "user", text, context);
    },
    async Stop({ session, reply }, context) {
      if (context.host.traits.pluginStoresPrompts && !session.subagent) {
        // The plugin opened the session through the Go protocol, which has no word for the host.
        context.deferred.add("hook memory-capture", () => noteHost(context.ledger, session.id, hostOf(session)));
      }
      // A plugin that stores prompts also keeps a sub-agent's result as a passive memory.
      const kept = session.subagent && context.host.traits.pluginStoresPrompts;
      if (context.keeps.replies && !kept) await keep(session, "assistant", reply, context);
    },
    async SessionEnd({ session }, context) {
      if (!isOurs(session, context)) return;
      await endSession(context.ledger, session.id).catch((error) => {
        // The session began before Cortex was set up, or its end was reported twice.
        if (codeOf(error) !== "not_found" && codeOf(error) !== "conflict") throw error;
      });
    },
  },
});
