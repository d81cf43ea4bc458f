import { turnSource } from "../../memory/sources.js";
import type { Handoff } from "../../model/handoff.js";
import { parseCommand } from "../../pipeline/commands.js";
import type { HookEvent } from "../../pipeline/events.js";
import { type MemoryContext, memoryHook } from "../../pipeline/hook.js";
import { withMemoryToolsOnly } from "../../pipeline/host-profile.js";
import { isFromUser } from "../../pipeline/session/prompt.js";
import { TODOS } from "../../pipeline/session/tracker.js";
import { afterLastTurn } from "../../recall/episodes/last-turn.js";
import { subjectOf } from "../../recall/episodes/subject.js";
import { REACTS } from "../../recall/episodes/turns.js";
import { stripInjected } from "../../text/frame.js";
import { LEFT_TASK, namedBy, newTask, openWork, TASK, type Task, takingUp, type Wish, wishOf } from "./task.js";

/** How work that is under way should be done. */
const STEERS =
  /^\W*(?:(?:ok(?:ay)?|oh|hmm+|please|and)\W+)*(?:use|don'?t|do not|never|always|from now on|make sure|keep|also|prefer|skip|only|leave|remember|try|stop|go ahead|sounds good|looks good|let's (?:use|go with)|i(?:'d| would)? (?:prefer|rather|meant)|s[ií],|no,|pero|usa)(?!\p{L})|^(?:好|对|是的|不对|不要|但是?|用)/iu;

/** Asks to be told something. "Can you add…?" asks for work. */
const INQUIRES =
  /^\W*(?:what|how|why|where|which|who|is|are|does|explain|describe|show me|tell me|walk me|qué|cómo|por qué|dónde|explica)(?!\p{L})|什么|怎么|解释/iu;

export const listedTodos = ({ mainState }: MemoryContext): string[] => mainState.get(TODOS).map(({ text }) => text);

export function startTask(task: Task, { mainState }: MemoryContext): Task {
  const current = mainState.get(TASK);
  if (current?.saved) mainState.set(LEFT_TASK, current.saved === "open" ? current : null);
  mainState.set(TASK, task);
  return task;
}

const isOn = (task: Task | null, handoff: Handoff): boolean =>
  task !== null && (handoff.task === task.id || [task.continues, task.replaces].includes(handoff.uuid));

/** The first request for work after questions about the same thing. "Fix it" and "yes, but…" name none of their own. */
const beginsWork = (task: Task, text: string): boolean =>
  !!task.inquiry &&
  !task.saved &&
  subjectOf(text).size >= 2 &&
  ![INQUIRES, REACTS, STEERS].some((form) => form.test(text));

async function goesOn(task: Task, text: string, sessionId: string, context: MemoryContext): Promise<boolean> {
  if (beginsWork(task, text)) return false;
  const { follows, asked } = await afterLastTurn(context.ledger, context.scopeId, sessionId, text);
  const underWay = task.saved ? task.saved === "open" : task.replaces !== undefined;
  return follows || ((underWay || asked) && STEERS.test(text));
}

/** The work that a bare "continue" means, if that is not the current task. */
function resumedBy(wish: Wish, task: Task | null, here: readonly Handoff[], sessionId: string): Handoff | undefined {
  if (!wish.resumes || task?.saved === "open" || (task?.replaces && !task.saved)) return undefined;
  // After a side question, it is the session's own earlier task.
  const own = here.find(({ session_id }) => session_id === sessionId);
  if (wish.earlier) return own ?? here[0];
  if (wish.subject.size > 0) return undefined;
  return own ?? (task ? undefined : here[0]);
}

/** Decides which task the user's prompt belongs to. */
async function followPrompt(event: HookEvent<"Message">, context: MemoryContext): Promise<void> {
  const { mainState, keeps } = context;
  const sessionId = event.session.id;
  const text = stripInjected(event.text).trim();
  const task = mainState.get(TASK);
  const command = parseCommand(text);
  const wish = wishOf(text);
  const stay = (): undefined => void (task && mainState.set(TASK, { ...task, turn: { resumed: wish.resumes } }));
  if (command && (command.args === "" || command.memory)) return stay();

  const { here, elsewhere } = await openWork(context);
  const asked = [...here, ...elsewhere].find(({ id }) => String(id) === wish.id);
  let taken = asked ?? (wish.resumes ? namedBy(wish, here) : undefined) ?? resumedBy(wish, task, here, sessionId);
  if (!taken) {
    const bare = wish.subject.size === 0 || wish.earlier;
    if (task && (bare || (await goesOn(task, text, sessionId, context)))) return stay();
    taken = namedBy(wish, here);
  }
  if (taken && isOn(task, taken)) return stay();
  if (taken) {
    const left = mainState.get(LEFT_TASK);
    const next = left && isOn(left, taken) ? left : takingUp(taken, listedTodos(context));
    startTask({ ...next, turn: { resumed: true, tookUp: next !== left } }, context);
    return;
  }
  // A greeting or a "go on" with nothing to go on with is no objective.
  if (wish.resumes ? wish.subject.size === 0 : wish.subject.size === 0 && text.length < 12) return;
  const { source_id } = turnSource({ session_id: sessionId, author: "user", text });
  const fields = { request_source: keeps.prompts ? source_id : undefined, inquiry: INQUIRES.test(text) };
  startTask(newTask(listedTodos(context), fields), context);
}

export const taskTracker = memoryHook({
  name: "handoff-tracker",
  tier: "memory",
  summary: "Decides whether a prompt goes on with the session's task, takes up unfinished work or starts a new task.",
  // After the guards, and before recall, which asks what it decided.
  stage: "rewrite",
  standsDown: withMemoryToolsOnly,
  on: { Message: (event, context) => (isFromUser(event) ? followPrompt(event, context) : undefined) },
});
