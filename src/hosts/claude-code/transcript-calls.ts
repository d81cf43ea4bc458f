import type { Occasion, RecordedCall } from "../../importers/transcripts/turns.js";
import { isRecord } from "../../system/files.js";
import { callOf } from "../hook-protocol/dispatch.js";
import type { Payload } from "../hook-protocol/payload.js";
import { folderOf, recordedCall } from "../payloads/recorded-call.js";
import { type Fields, fieldsOf, listOf, stringOf, textOfBlocks } from "../payloads/tool-input.js";
import { claudeCodeTools } from "./tools.js";

/** Pairs a transcript's tool calls with their results, and reads each pair as the payload that a hook would have got. */
export class OpenCalls {
  private readonly open = new Map<unknown, { use: Fields; session_id: string; cwd: string }>();

  /** The calls that this line finishes. */
  *read(entry: Fields, occasion: Occasion): Generator<RecordedCall> {
    for (const block of listOf(fieldsOf(entry.message).content)) {
      if (block.type === "tool_use") {
        const cwd = folderOf(occasion, stringOf(entry.cwd));
        this.open.set(block.id, { use: block, session_id: occasion.session_id, cwd });
      }
      const started = block.type === "tool_result" && this.open.get(block.tool_use_id);
      if (!started) continue;
      this.open.delete(block.tool_use_id);
      // Only the call's own line says whether a fork copied it from another session.
      const { use, session_id, cwd } = started;
      const text = stringOf(block.content) ?? textOfBlocks(block.content);
      const payload = {
        session_id,
        cwd,
        tool_use_id: stringOf(use.id),
        tool_name: stringOf(use.name),
        tool_input: use.input,
        ...(block.is_error === true
          ? { hook_event_name: "PostToolUseFailure", error: text }
          : {
              hook_event_name: "PostToolUse",
              tool_response: isRecord(entry.toolUseResult) ? entry.toolUseResult : text,
            }),
      } as Payload;
      const call = callOf(claudeCodeTools, payload);
      if (call.kind !== "shell" && call.kind !== "change" && call.kind !== "read") continue;
      yield* recordedCall({ ...occasion, session_id }, { call, ...claudeCodeTools.resultOf(call, payload) }, cwd);
    }
  }
}
