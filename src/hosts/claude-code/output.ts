import type { Image, ToolCall } from "../../pipeline/events.js";
import { fieldsOf, listOf, stringOf, textOfBlocks } from "../payloads/tool-input.js";

export interface Output {
  text: string;
  images?: Image[];
  /** The result with another text and images. Claude Code ignores one that is not in the tool's own shape. */
  replaced?(text: string, images?: Image[]): unknown;
}

/** Hooks get a tool's structured result, from which Claude Code later words what the model reads. */
export function outputOf(call: ToolCall, response: unknown): Output {
  if (typeof response === "string") return { text: response, replaced: (text) => text };
  if (Array.isArray(response)) return blocksOutput(response);
  const result = fieldsOf(response);
  const inField = (field: string): Output => ({
    text: stringOf(result[field]) ?? "",
    replaced: (text) => ({ ...result, [field]: text }),
  });

  if (call.kind === "shell" && result.isImage !== true) {
    const text = [result.stdout, result.stderr].filter(Boolean).join("\n");
    return { text, replaced: (stdout) => ({ ...result, stdout, stderr: "" }) };
  }
  if (call.kind === "read") return readOutput(result);
  if (call.kind === "fetch") return inField("result");
  if (call.kind === "search") {
    if (typeof result.content === "string") return inField("content");
    const text = Array.isArray(result.filenames) ? result.filenames.join("\n") : "";
    return { text, replaced: (lines) => ({ ...result, filenames: lines.split("\n") }) };
  }
  if (call.kind === "task" && Array.isArray(result.content)) {
    return {
      text: textOfBlocks(result.content),
      replaced: (text) => ({ ...result, content: [{ type: "text", text }] }),
    };
  }
  // The result of a change repeats the whole file, none of which the model is shown.
  return { text: call.kind === "change" || response === undefined ? "" : JSON.stringify(response) };
}

function readOutput(result: Record<string, unknown>): Output {
  const file = fieldsOf(result.file);
  if (result.type === "text") {
    const replaced = (content: string) => ({
      ...result,
      file: { ...file, content, numLines: content.split("\n").length },
    });
    return { text: stringOf(file.content) ?? "", replaced };
  }
  if (result.type !== "image") return { text: "" };
  return {
    text: "",
    images: [{ mime: stringOf(file.type) ?? "", base64: stringOf(file.base64) ?? "" }],
    replaced: (_text, [image] = []) =>
      image && { ...result, file: { base64: image.base64, type: image.mime, originalSize: file.originalSize } },
  };
}

function blocksOutput(blocks: unknown[]): Output {
  const images = listOf(blocks).flatMap(({ type, source }) => {
    const { media_type, data } = fieldsOf(source);
    return type === "image" ? { mime: stringOf(media_type) ?? "", base64: stringOf(data) ?? "" } : [];
  });
  return {
    text: textOfBlocks(blocks),
    images: images.length > 0 ? images : undefined,
    replaced: (text, shown = images) => [
      { type: "text", text },
      ...shown.map(({ mime, base64 }) => ({
        type: "image",
        source: { type: "base64", media_type: mime, data: base64 },
      })),
      ...listOf(blocks).filter(({ type }) => type !== "text" && type !== "image"),
    ],
  };
}
