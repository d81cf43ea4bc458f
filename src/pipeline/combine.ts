// How effects combine: with the event that later hooks see, and with each other.
import { unknownName } from "../system/validate.js";
import { defuseWrapper } from "../text/frame.js";
import { printable } from "../text/printable.js";
import type { Effect, EffectName, InputPatch } from "./effects.js";
import type { HookEvent, ToolCall } from "./events.js";

const REQUIRED_FIELD: Record<EffectName, [name: string, type: "string" | "object"]> = {
  block: ["reason", "string"],
  rewriteInput: ["patch", "object"],
  replaceOutput: ["output", "string"],
  inject: ["text", "string"],
  continue: ["prompt", "string"],
  setParams: ["params", "object"],
  switchModel: ["model", "string"],
  switchAgent: ["agent", "string"],
  repairHistory: ["repairs", "object"],
  compact: ["type", "string"],
  notify: ["message", "string"],
};

/** A user's hook is plain JavaScript: a malformed effect must fail that hook, not the ones that handle it later. */
export function checkedEffect(value: unknown): Effect {
  const effect = value as Record<string, unknown> | null;
  const type = String(effect?.type);
  if (!Object.hasOwn(REQUIRED_FIELD, type)) throw new Error(unknownName("effect", type, Object.keys(REQUIRED_FIELD)));
  const [name, kind] = REQUIRED_FIELD[type as EffectName];
  if (typeof (effect?.[name] ?? undefined) !== kind) throw new Error(`the ${type} effect needs the ${kind} "${name}"`);
  return value as Effect;
}

function patchedCall(call: ToolCall, { edit, args, ...fields }: InputPatch): ToolCall {
  if (call.kind !== "change") return { ...call, ...fields, args: { ...call.args, ...args } } as ToolCall;
  const changes = call.changes.map((change) => ({
    ...change,
    path: fields.path ?? change.path,
    edits: edit ? [edit] : change.edits,
  }));
  return { ...call, changes };
}

export function eventAfter(event: HookEvent, effect: Effect): HookEvent {
  if (effect.type === "rewriteInput" && event.type === "PreToolUse") {
    return { ...event, call: patchedCall(event.call, effect.patch) };
  }
  if (effect.type === "replaceOutput" && event.type === "PostToolUse") {
    return { ...event, output: effect.output, images: effect.images ?? event.images };
  }
  if (effect.type === "replaceOutput" && event.type === "ToolDefinition")
    return { ...event, description: effect.output };
  if (effect.type === "setParams" && (event.type === "Params" || event.type === "Message")) {
    const params = Object.entries(effect.params).map(([name, value]) => [name, value ?? undefined]);
    return { ...event, ...Object.fromEntries(params) };
  }
  if (effect.type === "switchModel") return { ...event, session: { ...event.session, model: effect.model } };
  if (effect.type === "switchAgent") return { ...event, session: { ...event.session, agent: effect.agent } };
  return event;
}

function merged(earlier: Effect, later: Effect): Effect {
  if (earlier.type === "rewriteInput" && later.type === "rewriteInput") {
    const args = (earlier.patch.args ?? later.patch.args) && { args: { ...earlier.patch.args, ...later.patch.args } };
    return { ...later, patch: { ...earlier.patch, ...later.patch, ...args } };
  }
  if (earlier.type === "setParams" && later.type === "setParams") {
    return { ...later, params: { ...earlier.params, ...later.params } };
  }
  if (earlier.type === "repairHistory" && later.type === "repairHistory") {
    return { ...later, repairs: [...earlier.repairs, ...later.repairs] };
  }
  if (earlier.type === "replaceOutput" && later.type === "replaceOutput") {
    return { ...later, images: later.images ?? earlier.images };
  }
  if (earlier.type === "inject" && later.type === "inject")
    return { type: "inject", text: `${earlier.text}\n\n${later.text}` };
  // The later hook has seen the earlier one's result, so it wins.
  return later;
}

/** A host prints these and gives them to the model, and they may quote stored text. */
function shown(effect: Effect): Effect {
  if (effect.type === "block") return { ...effect, reason: printable(defuseWrapper(effect.reason)) };
  return effect.type === "continue" ? { ...effect, prompt: printable(defuseWrapper(effect.prompt)) } : effect;
}

/** Leaves one effect of each type, and every notice. A blocked call is not also rewritten. */
export function collapse(effects: readonly Effect[]): Effect[] {
  const byType = new Map<string, Effect>();
  const notices: Effect[] = [];
  for (const effect of effects) {
    const earlier = byType.get(effect.type);
    if (effect.type === "notify") notices.push({ ...effect, message: printable(effect.message) });
    else byType.set(effect.type, earlier ? merged(earlier, shown(effect)) : shown(effect));
  }
  if (byType.has("block")) byType.delete("rewriteInput");
  return [...byType.values(), ...notices];
}
