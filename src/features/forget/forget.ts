import { turnSource } from "../../memory/sources.js";
import { asUser } from "../../memory/user-scope.js";
import { parseCommand } from "../../pipeline/commands.js";
import { type Effect, notice } from "../../pipeline/effects.js";
import { type MemoryContext, memoryHook } from "../../pipeline/hook.js";
import { isUsersOwn } from "../../pipeline/host-profile.js";
import { livePrompt } from "../../pipeline/session/prompt.js";
import { describeHidden, hideLastTaught, hideMatching, hideTaught } from "../../recall/forget/hide.js";
import { USER_SCOPE } from "../../scope/id.js";
import { codeOf, messageOf } from "../../system/errors.js";
import { type ForgetRequest, forgetRequestsIn } from "./requests.js";

/** Where the wording leaves doubt, more matches than this mean a topic of the work and not something that was told. */
const MAX_IN_DOUBT = 12;

type Answer = Effect<"inject" | "notify">[];

const answer = (line: string): Answer => [
  notice(line),
  {
    type: "inject",
    priority: "critical",
    text: `Cortex has handled the user's request to forget, and told them: "${line}". Do not repeat or save what they want forgotten, and change no files for it.`,
  },
];

/** Hides what the request names, with the prompt that makes it, and tells the user and the model. */
export async function answerRequest(
  { subject, certain, taught }: ForgetRequest,
  prompt: { sessionId: string; text: string },
  { ledger: own, scopeId, host, keeps }: MemoryContext,
): Promise<Answer> {
  const [ledger, scopeIds] = isUsersOwn(host) ? [asUser(own), [scopeId, USER_SCOPE]] : [own, [scopeId]];
  const source = turnSource({ session_id: prompt.sessionId, author: "user", text: prompt.text });
  const options = {
    request: keeps.prompts ? source : undefined,
    limit: certain ? undefined : MAX_IN_DOUBT,
    evenAlone: certain,
  };
  try {
    const hidden =
      subject === undefined
        ? await hideLastTaught(ledger, scopeIds, prompt.sessionId)
        : await (taught ? hideTaught : hideMatching)(ledger, scopeIds, subject, options);
    if (hidden.length > 0) return answer(describeHidden(hidden));
    return certain ? answer("found nothing stored that matches, so there was nothing to forget") : [];
  } catch (error) {
    if (codeOf(error) !== "too_large" && codeOf(error) !== "validation") throw error;
    return certain ? answer(`forgot nothing: ${messageOf(error)}`) : [];
  }
}

export const forget = memoryHook({
  name: "memory-forget",
  tier: "memory",
  summary:
    'Hides what a typed "forget…" names, with the request and its reply, and says how to undo it. It also tells the user what the tool `cortex_forget` hid.',
  liveOnly: true,
  on: {
    async Message(event, context) {
      const text = livePrompt(event);
      if (!text || parseCommand(text)) return undefined;
      const effects: Answer = [];
      for (const request of forgetRequestsIn(text))
        effects.push(...(await answerRequest(request, { sessionId: event.session.id, text }, context)));
      return effects;
    },
    PostToolUse({ call, output }) {
      const line = call.name.endsWith("cortex_forget") && /\bhid .*cortex forget TEXT/.exec(output)?.[0];
      return line ? notice(`the agent ${line}`) : undefined;
    },
  },
});
