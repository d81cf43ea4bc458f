import type { Occasion, RecordedCall } from "../../importers/transcripts/turns.js";
import { callOf } from "../hook-protocol/dispatch.js";
import type { Payload } from "../hook-protocol/payload.js";
import { folderOf, recordedCall } from "../payloads/recorded-call.js";
import { type Fields, stringOf } from "../payloads/tool-input.js";
import { familyTools } from "./tools.js";

/** Gemini CLI records a result with what hooks added to it. */
const withoutHookText = (text?: string): string | undefined => text?.split("\n\n<hook_context>", 1)[0];

/** Reads a transcript's call, and the `response` that the model got, as the payload that a hook would have had. */
export function finishedCall(
  occasion: Occasion,
  { id, name, args }: Fields,
  response: Fields,
  returnDisplay: unknown,
  cwd = folderOf(occasion),
): RecordedCall[] {
  const payload = {
    cwd,
    tool_use_id: stringOf(id),
    tool_name: stringOf(name),
    tool_input: args,
    tool_response: { llmContent: withoutHookText(stringOf(response.output)), returnDisplay },
    error: withoutHookText(stringOf(response.error)),
  } as Payload;
  const call = callOf(familyTools, payload);
  return recordedCall(occasion, { call, ...familyTools.resultOf(call, payload) }, cwd);
}
