import type { HookEvent, Session } from "../events.js";

/** Opens every prompt that the arbiter sends, so that none is taken for the user's even if a host forgets `synthetic`. */
export const CONTINUATION_MARK = "[Cortex continuation]";

/** Whether a person typed this prompt, rather than Cortex, the host or a parent agent. */
export function isFromUser({ session, synthetic, text }: HookEvent<"Message">): boolean {
  return !synthetic && !session.subagent && !text.includes(CONTINUATION_MARK);
}

/** `text` without its fenced blocks, of which the last may be unclosed. */
export function withoutFences(text: string): string {
  return text.replace(/^[ \t]*(```|~~~)[\s\S]*?(?:^[ \t]*\1.*$|(?![\s\S]))/gm, " ");
}

/** `text` without fenced blocks and code spans. */
export function withoutCode(text: string): string {
  return withoutFences(text).replace(/```[^`]*```|``[^`\n].{0,500}?``|`[^`\n]*`/g, " ");
}

/** A planner's todos are for later, and it must not be pushed into doing the work. */
export function isPlanning({ agent = "", permissionMode }: Session): boolean {
  return permissionMode === "plan" || /^(plan|planner|prometheus)\b/i.test(agent);
}
