import { stripInjected } from "../../text/frame.js";
import type { HookEvent, Session } from "../events.js";

/** Opens every prompt that the arbiter sends, so that none is taken for the user's even if a host forgets `synthetic`. */
export const CONTINUATION_MARK = "[Cortex continuation]";

/** Whether a person typed this prompt, rather than Cortex, the host or a parent agent. */
export function isFromUser({ session, synthetic, text }: HookEvent<"Message">): boolean {
  return !synthetic && !session.subagent && !text.includes(CONTINUATION_MARK);
}

/** A planner's todos are for later, and it must not be pushed into doing the work. */
export function isPlanning({ agent = "", permissionMode }: Session): boolean {
  return permissionMode === "plan" || /^(plan|planner|prometheus)\b/i.test(agent);
}

/**
 * The text of a prompt that a person has just sent, without what Cortex injected; otherwise `undefined`. Ask this in a
 * `memoryHook`, which never runs for a group chat. `ownSentences` then leaves out what the person quoted or pasted.
 */
export const livePrompt = (event: HookEvent<"Message">): string | undefined =>
  isFromUser(event) ? stripInjected(event.text) : undefined;
