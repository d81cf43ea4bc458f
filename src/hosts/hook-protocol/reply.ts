// The JSON hook protocol that Claude Code defined and Codex adopted: what a host takes back.
import { type Effect, effectsOf } from "../../pipeline/effects.js";

/** Codex rejects a reply with any field that the event does not have. */
export interface Reply {
  systemMessage?: string;
  decision?: "block";
  reason?: string;
  hookSpecificOutput?: { hookEventName: string; [field: string]: unknown };
}

/** `extra` holds further event-specific fields. No reply ever says "allow": permissions stay with the host. */
export function replyTo(hookEventName: string, effects: readonly Effect[], extra: object = {}): Reply {
  const reply: Reply = {};
  const specific: Record<string, unknown> = { ...extra };
  const notices = effectsOf(effects, "notify").map(({ message }) => message);
  if (notices.length > 0) reply.systemMessage = notices.join("\n");
  const texts = effectsOf(effects, "inject").map(({ text }) => text);
  if (texts.length > 0) specific.additionalContext = texts.join("\n\n");

  // Blocking a stop is how these hosts continue a turn.
  const given = effectsOf(effects, "block")[0]?.reason ?? effectsOf(effects, "continue")[0]?.prompt;
  if (given !== undefined) {
    // Codex ignores a block that has no reason.
    const reason = given.trim() ? given : "A Cortex hook objected.";
    if (hookEventName !== "PreToolUse") Object.assign(reply, { decision: "block", reason });
    else Object.assign(specific, { permissionDecision: "deny", permissionDecisionReason: reason });
  }
  if (Object.keys(specific).length > 0) reply.hookSpecificOutput = { hookEventName, ...specific };
  return reply;
}
