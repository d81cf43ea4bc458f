// Reading the parts of messages and results that both versions of OpenCode shape alike.
import type { Image } from "../../../pipeline/events.js";

export type Fields = Record<string, unknown>;
export type Tokens = { input: number; output: number; cache: { read: number; write: number } };
export type Limit = { input?: number; context?: number };
/** An attachment or a part of a result. Built-in tools and MCP servers name the same fields differently. */
export type Item = { type: string } & Partial<Record<"text" | "mime" | "mimeType" | "data" | "url" | "uri", string>>;
export type ProviderMetadata = Partial<Record<"anthropic" | "bedrock", { signature?: string; redactedData?: string }>>;

export const joined = (...texts: (string | undefined)[]): string => texts.filter(Boolean).join("\n\n");
export const textsOf = (items: readonly { type: string; text?: string }[]): string[] =>
  items.flatMap(({ type, text = "" }) => (type === "text" ? text : []));

export const tokensOf = ({ input, output, cache }: Tokens): number | undefined =>
  input + output + cache.read + cache.write || undefined;
export const windowOf = (limit: Limit | undefined): number | undefined => limit?.input || limit?.context || undefined;

export const isImage = ({ mime, mimeType }: Item): boolean => (mime ?? mimeType ?? "").startsWith("image/");
export const dataUrl = ({ mime, base64 }: Image): string => `data:${mime};base64,${base64}`;
export const imagesOf = (items: Item[]): Image[] =>
  items.filter(isImage).flatMap(({ mime, mimeType = "", data, url, uri = "" }) => {
    const base64 = data ?? /^data:[^,]*;base64,(.*)/s.exec(url ?? uri)?.[1];
    return base64 ? { mime: mime ?? mimeType, base64 } : [];
  });

export function isSigned(thinking: ProviderMetadata | undefined): boolean {
  const { signature, redactedData } = thinking?.anthropic ?? thinking?.bedrock ?? {};
  return Boolean(signature ?? redactedData);
}
