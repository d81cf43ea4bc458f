// The protocol of hosts that run a command for each event, with JSON in and out: what such a host takes back.
import { type Effect, effectsOf } from "../../pipeline/effects.js";

/** Only fields that the event has may be set, since a strict host rejects the whole reply otherwise. */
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
    // Some hosts ignore a block that has no reason.
    const reason = given.trim() ? given : "A Cortex hook objected.";
    if (hookEventName !== "PreToolUse") Object.assign(reply, { decision: "block", reason });
    else Object.assign(specific, { permissionDecision: "deny", permissionDecisionReason: reason });
  }
  if (Object.keys(specific).length > 0) reply.hookSpecificOutput = { hookEventName, ...specific };
  return reply;
}

/** A failure or an edit has no text to replace, but what a hook appended can still follow it. */
export function asAdditions(effects: Effect[], original: string): Effect[] {
  const output = effectsOf(effects, "replaceOutput")[0]?.output;
  const text = output?.startsWith(original) && output.slice(original.length).trim();
  return text ? [{ type: "inject", text }, ...effects] : effects;
}
