import type { Ledger } from "../../memory/ledger.js";
import { latestSources, type SourceRow } from "../../store/sources.js";
import { redact } from "../../text/redact.js";
import { followsUp, turnsOf } from "./turns.js";

const MAX_SOURCES = 200;

/**
 * How a new prompt stands to its session's last turn: whether it `follows` that turn's task, and
 * whether the agent had `asked` something.
 */
export async function afterLastTurn(
  ledger: Ledger,
  scopeId: string,
  sessionId: string,
  content: string,
): Promise<{ follows: boolean; asked: boolean }> {
  const latest = await ledger.read(scopeId, async (db, scope) =>
    scope ? latestSources(db, scope.id, { sessionId, limit: MAX_SOURCES }) : [],
  );
  // An earlier hook may have stored the prompt already, in order to cite it.
  const stored = latest[0]?.author === "user" && latest[0].content === redact(content);
  const last = turnsOf(latest.slice(stored ? 1 : 0).reverse()).at(-1);
  if (!last) return { follows: false, asked: false };
  const prompt = { content, occurred_at: new Date().toISOString() } as SourceRow;
  const reply = last.sources.findLast(({ author }) => author === "assistant")?.content ?? "";
  return { follows: followsUp(last, { prompt, sources: [prompt] }), asked: /[?？]\W*$/.test(reply.slice(-10)) };
}
