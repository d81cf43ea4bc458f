import { moment } from "../../importers/fields.js";
import type { Occasion, RecordedCall } from "../../importers/transcripts/turns.js";
import { folderOf, recordedCall } from "../payloads/recorded-call.js";
import { type Fields, fieldsOf, numberOf, stringOf, textOfBlocks } from "../payloads/tool-input.js";
import { actionOf } from "./tools.js";

/** A stored part of the type `tool`. Where a field has two names, the second is OpenCode 2's. */
export function callOfPart(part: Fields, occasion: Occasion): RecordedCall[] {
  const { status, input, output, content, metadata, time } = fieldsOf(part.state);
  if (status !== "completed") return [];
  const [name, args] = [String(part.tool ?? part.name), fieldsOf(input)];
  const call = {
    ...actionOf(name, args, folderOf(occasion), ["cortex"]),
    id: String(part.callID ?? part.id),
    name,
    args,
  };
  const exitCode = numberOf(fieldsOf(metadata).exit);
  const ended = moment.safeParse(fieldsOf(time).end ?? fieldsOf(part.time).completed).data;
  const result = { call, output: stringOf(output) ?? textOfBlocks(content), failed: Boolean(exitCode), exitCode };
  return recordedCall({ ...occasion, occurred_at: ended ?? occasion.occurred_at }, result);
}
