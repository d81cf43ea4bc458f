import { appendRedacted, gitColumns, turnSource } from "../../memory/sources.js";
import { saveStated } from "../../memory/stated.js";
import { asUser } from "../../memory/user-scope.js";
import { handleOf } from "../../model/fields.js";
import type { SavedMemory } from "../../model/memory.js";
import { parseCommand } from "../../pipeline/commands.js";
import { type Effect, notice } from "../../pipeline/effects.js";
import type { HookEvent } from "../../pipeline/events.js";
import { type MemoryContext, memoryHook } from "../../pipeline/hook.js";
import { isUsersOwn } from "../../pipeline/host-profile.js";
import { livePrompt } from "../../pipeline/session/prompt.js";
import { readHead } from "../../scope/git.js";
import { USER_SCOPE } from "../../scope/id.js";
import { oneLine } from "../../text/clip.js";
import { proposeCorrections } from "./corrections.js";
import { correctionsIn, type Statement, statementsIn } from "./teachings.js";

const QUOTED_BYTES = 80;
/** A copy that the model saved would not be personal, and would outlast the undo. */
const SAVED = "Cortex has saved the standing instruction or fact in this prompt. Do not save it again.";

/** Stores the prompt now, so that it can be cited. Capture then finds it there. */
export async function storePrompt(
  sessionId: string,
  text: string,
  { ledger, scopeId, project }: MemoryContext,
): Promise<string> {
  const source = {
    ...turnSource({ session_id: sessionId, author: "user", text }),
    ...gitColumns(readHead(project.checkout)),
  };
  await ledger.write(scopeId, (write) => appendRedacted(write, [source]));
  return source.source_id;
}

/** Saves each statement as a personal memory that cites `prompt`, and returns what to tell the user. */
export async function rememberStatements(
  statements: readonly Statement[],
  prompt: { sessionId: string; text: string },
  context: MemoryContext,
): Promise<string | undefined> {
  if (statements.length === 0) return undefined;
  const { ledger, scopeId, host } = context;
  const evidence = context.keeps.prompts ? [await storePrompt(prompt.sessionId, prompt.text, context)] : [];
  const saved: SavedMemory[] = [];
  for (const { text: content, type, everywhere } of statements) {
    const [writer, scope] = everywhere && isUsersOwn(host) ? [asUser(ledger), USER_SCOPE] : [ledger, scopeId];
    const said = { content, type, evidence, session_id: prompt.sessionId };
    saved.push(await writer.write(scope, (write) => saveStated(write, said)));
  }
  const told = saved.map(({ id, content, scope_id, status, personal }) => {
    const reach = scope_id === USER_SCOPE ? " for all your projects" : personal ? " for you only" : "";
    const verb = status === "created" ? "remembered" : "already remembered";
    return `${verb}${reach}: ${handleOf("memory", id)} "${oneLine(content, QUOTED_BYTES)}"`;
  });
  return `${told.join("; ")}. Undo: ${[...new Set(saved.map(({ id }) => `cortex retire ${id}`))].join("; ")}`;
}

async function learn(
  event: HookEvent<"Message">,
  context: MemoryContext,
): Promise<Effect<"notify" | "inject">[] | undefined> {
  const text = livePrompt(event);
  if (!text || !context.keeps.prompts || parseCommand(text)) return undefined;
  // Redaction comes first: a <private> part may span sentences.
  const { content, source_id } = turnSource({ session_id: event.session.id, author: "user", text });
  const [statements, corrections] = [statementsIn(content), correctionsIn(content)];
  const remembered = await rememberStatements(statements, { sessionId: event.session.id, text }, context);
  if (corrections.length > 0 && !remembered) await storePrompt(event.session.id, text, context);
  const proposed = await proposeCorrections(corrections, { sessionId: event.session.id, source_id }, context);
  const line = [remembered, proposed].filter(Boolean).join(" | ");
  if (!line) return undefined;
  return remembered ? [notice(line), { type: "inject", text: SAVED }] : [notice(line)];
}

export const remember = memoryHook({
  name: "memory-remember",
  tier: "memory",
  summary:
    'Saves a typed "remember that…", "from now on…", "always…" or "never…" as a personal memory, and says how to undo it. A correction proposes a rule, and one repeated in another session a memory.',
  // The line for the user names the ids, so they are stored first.
  liveOnly: true,
  on: { Message: learn },
});
