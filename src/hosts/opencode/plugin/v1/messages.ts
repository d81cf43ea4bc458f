// Between OpenCode 1's messages and results, and what the runtime is told of them.
import type { Part } from "@opencode-ai/sdk/v2/types";
import type { Transcript } from "../../../../features/delegation/background-tasks.js";
import type { Outline, Reply } from "../../protocol.js";
import { dataUrl, imagesOf, isImage, isSigned, joined, textsOf } from "../content.js";
import type { Entry, Failure, Result } from "./types.js";

function shapeOf(part: Part): Outline["parts"] {
  if (part.type === "tool")
    return [{ type: "tool", callId: part.callID, answered: ["completed", "error"].includes(part.state.status) }];
  if (part.type === "reasoning") return [{ type: "thinking", signed: isSigned(part.metadata) }];
  return part.type === "text" ? [{ type: "text" }] : [];
}

export const outline = ({ info, parts }: Entry): Outline => ({
  id: info.id,
  role: info.role,
  parts: parts.flatMap(shapeOf),
});

export function transcribe({ info, parts }: Entry): Transcript["messages"][number] {
  const error: Failure | undefined = info.role === "assistant" ? (info.error as Failure) : undefined;
  return {
    role: info.role,
    text: parts.flatMap((part) => (part.type === "text" && !part.synthetic ? part.text : [])).join("\n\n"),
    tools: parts.flatMap((part) => (part.type === "tool" ? part.tool : [])),
    error: error?.data?.message ?? error?.name,
  };
}

export function repair(history: Entry[], repairs: Reply["repairs"] = []): void {
  for (const step of repairs) {
    const message = history.find(({ info }) => info.id === step.messageId);
    if (!message) continue;
    if (step.repair === "answerTool") {
      const call = message.parts.filter((part) => part.type === "tool").find(({ callID }) => callID === step.callId);
      if (call) Object.assign(call, { state: { ...call.state, status: "error", error: step.text } });
      continue;
    }
    const thinking = message.parts.filter(({ type }) => type === "reasoning");
    const rest = message.parts.filter(({ type }) => type !== "reasoning");
    if (step.repair === "thinkingFirst") rest.splice(rest[0]?.type === "step-start" ? 1 : 0, 0, ...thinking);
    message.parts = rest;
  }
}

export const readResult = ({ output, attachments = [], content = [] }: Result) => ({
  output: output ?? textsOf(content).join("\n\n"),
  images: imagesOf([...attachments, ...content]),
});

/** A tool's output with what hooks made of it, or `undefined` when they left it alone. */
export const shownOf = (original: string, { output, text }: Reply = {}): string | undefined =>
  output === undefined && !text ? undefined : joined(output ?? original, text);

export function writeResult(result: Result, output: string | undefined, images: Reply["images"]): void {
  const { attachments = [], content = [] } = result;
  if (typeof result.output !== "string") {
    const kept = content.filter(
      ({ type }) => !(type === "text" && output !== undefined) && !(type === "image" && images),
    );
    const added = images?.map(({ mime, base64 }) => ({ type: "image", mimeType: mime, data: base64 })) ?? [];
    result.content = [...(output === undefined ? [] : [{ type: "text", text: output }]), ...kept, ...added];
    return;
  }
  result.output = output ?? result.output;
  if (!images || !attachments.some(isImage)) return;
  const replaced = attachments.filter(isImage).flatMap((old, index) => {
    const image = images[index];
    return image ? { ...old, mime: image.mime, url: dataUrl(image) } : [];
  });
  result.attachments = [...attachments.filter((item) => !isImage(item)), ...replaced];
}
