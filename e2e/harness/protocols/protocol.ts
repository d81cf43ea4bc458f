import type { ModelRequest } from "../script.js";

/** A tool call as the host knows it. A string `input` is a free-form call, which only Responses has. */
export interface WireCall {
  name: string;
  namespace?: string;
  input: object | string;
}

export interface WireReply {
  id: string;
  model: string;
  text?: string;
  calls: (WireCall & { id: string })[];
  tokens: number;
}

/** Anything in a request's body. */
export type Wire = ModelRequest["body"];

export interface Protocol {
  path: string;
  view(body: Wire): Pick<ModelRequest, "system" | "messages" | "tools" | "effort">;
  /** The server-sent events of one reply. */
  stream(reply: WireReply): string[];
}

export const event = (type: string, fields: object): string =>
  `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`;

/** All three protocols give content as a string or as a list of parts. */
export function textOf(content: unknown): string {
  if (typeof content === "string") return content;
  return Array.isArray(content) ? content.flatMap((part) => part.text ?? part.encrypted_content ?? []).join("\n") : "";
}
