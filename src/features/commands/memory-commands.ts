import { saveHandoff } from "../../memory/handoffs.js";
import { type MemoryCommand, parseCommand } from "../../pipeline/commands.js";
import { type Effect, notice } from "../../pipeline/effects.js";
import type { HookEvent } from "../../pipeline/events.js";
import { type MemoryContext, memoryHook } from "../../pipeline/hook.js";
import { isUsersOwn } from "../../pipeline/host-profile.js";
import { isFromUser } from "../../pipeline/session/prompt.js";
import { entryOf } from "../../recall/hit.js";
import { fitted } from "../../recall/pack.js";
import { besideUserScope } from "../../recall/user-scope.js";
import { gitPosition } from "../../scope/git.js";
import { CortexError } from "../../system/errors.js";
import { frame, frameBytes } from "../../text/frame.js";
import { redact } from "../../text/redact.js";
import { answerRequest } from "../forget/forget.js";
import { giving } from "../memory/given-items.js";
import { findTemplate } from "../modes/templates.js";
import { rememberStatements } from "../remember/remember.js";
import { type Statement, statementsIn } from "../remember/teachings.js";

type Answer = Effect<"inject" | "notify">[];
type Run = (args: string, event: HookEvent<"Message">, context: MemoryContext) => Promise<Answer>;

const MAX_HITS = 6;
/** What `/recall` tells the model beside the entries. */
const RECALL_TASK =
  "The user's /recall asks what Cortex remembers about this. Answer from the entries below, briefly and with their ids. Change nothing.";

/** The host sends the command on to the model, which must be told what it means and what has been done. */
const tell = (text: string): Effect<"inject"> => ({ type: "inject", priority: "critical", text });

const refusal = (name: string, why: string): Answer => [
  notice(`/${name} did nothing: ${why}`, "warning"),
  tell(`The user's /${name} is a Cortex command, and it did nothing: ${why}. Say so in one line, and do nothing else.`),
];

const remember: Run = async (args, { session, text }, context) => {
  // All of the text is kept. Only whether it is meant for every project is read from its wording.
  const [{ type, everywhere } = { type: "preference", everywhere: false }] = statementsIn(`Remember: ${args}`);
  const statement = { text: redact(args), type, everywhere } as Statement;
  const line = await rememberStatements([statement], { sessionId: session.id, text }, context);
  return [
    notice(line as string),
    tell("Cortex has saved the text of the user's /remember as a memory. Do not save it again. Confirm in one line."),
  ];
};

const forget: Run = (args, { session, text }, context) =>
  answerRequest({ subject: args, certain: true }, { sessionId: session.id, text }, context);

const recall: Run = async (args, _event, { ledger, scopeId, root, config, recall, host }) => {
  const searcher = isUsersOwn(host) ? besideUserScope(recall, recall, config.recall.max_bytes) : recall;
  const { hits } = await searcher.search(ledger, {
    scope_id: scopeId,
    query: args,
    directory: root,
    limit: 2 * MAX_HITS,
  });
  // An earlier /recall of the same words matches best and says nothing.
  const found = hits.filter(({ content }) => !parseCommand(content)?.memory).slice(0, MAX_HITS);
  const room = Math.min(config.recall.max_bytes, config.injection.max_bytes - RECALL_TASK.length) - frameBytes();
  const shown = found.flatMap((hit) => fitted(hit, () => 0, Math.floor(room / found.length) - 2) ?? []);
  if (shown.length === 0) return refusal("recall", "nothing that is stored matches");
  const text = `${RECALL_TASK}\n${frame(shown.map((hit) => entryOf(hit)).join("\n"))}`;
  return [{ ...tell(text), receipt: giving([], shown) }];
};

const handoff: Run = async (args, { session }, { ledger, scopeId, project, host }) => {
  if (host.traits.cortexTools === "memory") return refusal("handoff", "this host has no handoffs");
  const fields = { ...(await gitPosition(project.checkout)), next_step: args || undefined };
  // It is saved before the model is asked, since a handoff is often wanted when the quota has run out.
  const saved = await saveHandoff(ledger, scopeId, fields, { sessionId: session.id }).catch((error) => {
    if (error instanceof CortexError && error.message.startsWith("objective:")) return undefined;
    throw error;
  });
  const call = 'Call the tool cortex_handoff with action "create"';
  const rest = "progress, blockers and next_step, for a reader who has not seen this conversation. Then stop.";
  if (!saved)
    return [tell(`The user's /handoff asks you to leave this work for another session. ${call}, objective, ${rest}`)];
  return [
    notice(`saved this work as h${saved.id}. In any host, say "continue where we left off".`),
    tell(
      `For the user's /handoff, Cortex has saved the objective, todos and files as h${saved.id}. ${call}, no objective, and ${rest}`,
    ),
  ];
};

/** What answers each command, and what it needs after its name. */
const ANSWERS: Record<MemoryCommand, [run: Run, needs?: string]> = {
  remember: [remember, "what to remember"],
  forget: [forget, "what to forget"],
  recall: [recall, "what to look for"],
  handoff: [handoff],
};

export const memoryCommands = memoryHook({
  name: "memory-commands",
  tier: "memory",
  summary:
    "Answers `/remember`, `/forget`, `/recall` and `/handoff`. Your own command or skill of that name wins, and `/cortex:NAME` is always Cortex's.",
  needs: ["Message:inject"],
  liveOnly: true,
  on: {
    async Message(event, context) {
      const { memory: name, args = "", prefixed } = (isFromUser(event) && parseCommand(event.text)) || {};
      if (!name || (!prefixed && findTemplate(name, context))) return undefined;
      const [run, needs] = ANSWERS[name];
      if (needs && args === "") return refusal(name, `write ${needs} after it`);
      return run(args, event, context).catch((error) => {
        if (!(error instanceof CortexError)) throw error;
        return refusal(name, error.message);
      });
    },
  },
});
