import type { NewActivityRow } from "../memory/activity.js";
import type { Given } from "../model/activity.js";
import { type Effect, effectsOf } from "./effects.js";
import { isFromUser } from "./session/prompt.js";
import type { Run } from "./trace.js";

type Entry = Omit<NewActivityRow, "scope_id" | "session_id" | "host" | "created_at">;

const itemsOf = ({ receipt }: Effect<"inject">): Given[] => receipt?.items ?? [];

/** The stored items that these effects give to the model, each once. */
export function givenBy(effects: readonly Effect[]): Given[] {
  const items = effectsOf(effects, "inject").flatMap(itemsOf);
  return [...new Map(items.map((item) => [`${item.kind} ${item.id}`, item])).values()];
}

function purposeOf(effect: Effect<"inject">): Entry["what"] {
  const [first] = itemsOf(effect);
  if (!first) return "advice";
  return first.kind === "handoff" ? "announcement" : "recall";
}

/** What one event adds to the activity log. `given` is what it gave, with the revisions. */
export function activityOf({ event, scopeId, time, steps, effects, injected }: Run, given: Given[]): NewActivityRow[] {
  const entries: Entry[] = [];
  if (event.type === "Message" && isFromUser(event)) entries.push({ what: "prompt" });
  for (const what of new Set(injected.map(purposeOf))) {
    const texts = injected.filter((effect) => purposeOf(effect) === what).map(({ text }) => text);
    entries.push({ what, bytes: Buffer.byteLength(texts.join("\n\n")) });
  }
  for (const { kind, id, revision } of given) entries.push({ what: kind, item_row: Number(id), revision });
  for (const { prompt } of effectsOf(effects, "continue"))
    entries.push({ what: "advice", bytes: Buffer.byteLength(prompt) });

  // At a model's error, a block only ends the retries.
  const [block] = event.type === "ModelError" ? [] : effectsOf(effects, "block");
  if (block) {
    const hook = steps.find((step) => effectsOf(step.effects, "block").length > 0)?.hook;
    const tool = event.type === "PreToolUse" ? event.call.name : undefined;
    // The reason for refusing a prompt goes to the user, not to the model.
    entries.push({ what: "block", hook, tool, bytes: tool === undefined ? 0 : Buffer.byteLength(block.reason) });
  }
  const { id: session_id, host } = event.session;
  return entries.map(({ what, ...fields }) => ({
    scope_id: scopeId as string,
    session_id,
    host,
    created_at: time,
    what,
    bytes: fields.bytes ?? 0,
    item_row: fields.item_row ?? null,
    revision: fields.revision ?? null,
    hook: fields.hook ?? null,
    tool: fields.tool ?? null,
  }));
}
