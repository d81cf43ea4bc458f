// What a hook can ask for. An effect that the host cannot apply at that event is dropped, and the trace says so.
import type { Given } from "../model/activity.js";
import type { Effort, EventName, Image, Question } from "./events.js";

/** The parts of a tool call that can be rewritten, by their neutral names. */
export interface InputPatch {
  path?: string;
  command?: string;
  url?: string;
  prompt?: string;
  model?: string;
  questions?: Question[];
  /** For a change of one file with one edit. */
  edit?: { before: string; after: string };
  /** Arguments by the tool's own names, for `mcp` and `other` calls. */
  args?: Record<string, unknown>;
}

/** `null` removes a parameter from the request. */
export interface ModelParams {
  effort?: Effort | null;
  temperature?: number | null;
  topP?: number | null;
  maxOutputTokens?: number;
}

export type HistoryRepair =
  /** Gives a tool call that has no result this one. */
  | { repair: "answerTool"; messageId: string; callId: string; text: string }
  /** Moves the message's own thinking in front of its other parts. */
  | { repair: "thinkingFirst"; messageId: string }
  | { repair: "dropThinking"; messageId: string };

/** What an injected text tells the model. The entries join the state's list `slot` only when the text is delivered. */
export interface Receipt {
  slot: string;
  entries: unknown[];
  /** The stored items that the text quotes. The user is shown their ids, and the trace and the activity log keep them. */
  items?: Given[];
}

export interface EffectPayloads {
  /** Refuses the tool call or the prompt, and skips the hooks that come later. The model is given `reason`. */
  block: { reason: string };
  /** Changes the call. Later hooks see the changed one. It never grants a permission. */
  rewriteInput: { patch: InputPatch };
  /** Replaces a tool's result, or at `ToolDefinition` its description. Later hooks see the new one. */
  replaceOutput: { output: string; images?: Image[] };
  /**
   * Adds text for the model. Where the host cannot take it at this event, it waits for the next one that can.
   * Over the budget, higher priorities go first. Text with a `once` key is said once until a compaction.
   */
  inject: { text: string; priority?: "critical" | "high" | "normal" | "low"; once?: string; receipt?: Receipt };
  /** Asks for another turn. The arbiter grants at most one for each stop, within its budget. */
  continue: {
    prompt: string;
    /** The prompt reports on a background task, which the agent may have said that it waits for. */
    news?: boolean;
  };
  /** At `Message`, for the whole turn; at `Params`, for one request. */
  setParams: { params: ModelParams };
  /** Moves to `provider/model`: at `Message` for the turn, at `Params` for a request, at `ModelError` for a retry. */
  switchModel: { model: string };
  /** Hands the prompt to another agent. */
  switchAgent: { agent: string };
  repairHistory: { repairs: HistoryRepair[] };
  /** Summarises the history now, after which the work goes on. */
  compact: Record<never, never>;
  /** Tells the user, not the model. A message with a `once` key is shown once in a session. */
  notify: { message: string; level?: "info" | "warning" | "error"; once?: string };
}

export type EffectName = keyof EffectPayloads;

export type Effect<N extends EffectName = EffectName> = { [K in N]: { type: K } & EffectPayloads[K] }[N];

/** What makes sense at each event, beside `inject` and `notify`, which can be asked for at any. */
export interface EventEffects extends Record<EventName, EffectName> {
  SessionStart: never;
  Message: "block" | "setParams" | "switchModel" | "switchAgent";
  PreToolUse: "block" | "rewriteInput";
  PostToolUse: "replaceOutput" | "compact";
  ToolDefinition: "replaceOutput";
  Todos: never;
  Params: "setParams" | "switchModel";
  Transform: "repairHistory";
  ModelError: "switchModel" | "compact" | "continue" | "block";
  Attention: never;
  Stop: "continue" | "compact";
  PreCompact: never;
  PostCompact: never;
  SessionEnd: never;
}

export type EffectAt<N extends EventName> = Effect<EventEffects[N] | "inject" | "notify">;

export function effectsOf<N extends EffectName>(effects: readonly Effect[], type: N): Effect<N>[] {
  return effects.filter((effect) => effect.type === type) as Effect<N>[];
}

/** Tells the user something in Cortex's name. With `once`, a session hears it only one time for that key. */
export function notice(text: string, level: Effect<"notify">["level"] = "info", once?: string): Effect<"notify"> {
  return { type: "notify", level, message: `Cortex: ${text}`, once };
}
