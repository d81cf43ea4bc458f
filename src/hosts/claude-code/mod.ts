// The runtime's side of the mod in plugin/, which imports only the types.
import { z } from "zod";
import { modelAt } from "../../features/agents/roles.js";
import { hasFallbacks } from "../../features/recovery/chains.js";
import { effortsAmong } from "../../model/model-facts.js";
import { type Effect, effectsOf } from "../../pipeline/effects.js";
import type { Effort, Session } from "../../pipeline/events.js";
import { retryAfterMs } from "../../system/retry-after.js";
import { validate } from "../../system/validate.js";
import { replyTo } from "../hook-protocol/reply.js";
import type { HostRequest, RunHooks } from "../host.js";

const eventSchema = z.discriminatedUnion("hook_event_name", [
  z.object({
    hook_event_name: z.literal("ModelRequest"),
    first: z.boolean(),
    /** A number is a budget of the user's own. */
    effort: z.union([z.string(), z.number()]).optional(),
  }),
  z.object({
    hook_event_name: z.literal("ModelFailure"),
    status: z.number().optional(),
    headers: z.record(z.string(), z.string()).optional(),
  }),
]);

/** Beside these fields, an event names its session as a command hook's payload does. */
export type ModEvent = z.infer<typeof eventSchema>;

export interface ModReply {
  /** The model for this request, or after a failure for the next. */
  model?: string;
  /** `null` sends none. */
  effort?: Effort | null;
  /** Ends the turn with this message. */
  stop?: string;
  systemMessage?: string;
  /** Whether it is worth holding a failure back. */
  hasFallbacks?: boolean;
}

export const isModEvent = (name: string): boolean => name === "ModelRequest" || name === "ModelFailure";

function replyOf(effects: readonly Effect[]): ModReply {
  const effort = effectsOf(effects, "setParams")[0]?.params.effort;
  return {
    model: modelAt("anthropic", effectsOf(effects, "switchModel")[0]?.model),
    effort: effort === "minimal" ? "low" : effort,
    stop: effectsOf(effects, "block")[0]?.reason,
    systemMessage: replyTo("", effects).systemMessage,
  };
}

export async function handleMod(
  input: unknown,
  session: Session,
  run: RunHooks,
  { cortex }: HostRequest,
): Promise<ModReply> {
  const event = validate(eventSchema, input);
  if (event.hook_event_name === "ModelFailure") {
    const { status, headers } = event;
    // The turn is not over until the host says so with StopFailure.
    const failure = { message: "", status, retryAfterMs: retryAfterMs(headers), retrying: true };
    return replyOf(await run({ type: "ModelError", session, ...failure }));
  }
  const effort = effortsAmong([event.effort])?.[0];
  const effects = await run({ type: "Params", session, effort, opensTurn: event.first });
  const { config } = cortex.projects.workspace(session.cwd);
  return { ...replyOf(effects), hasFallbacks: hasFallbacks(config) };
}
