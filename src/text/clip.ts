/** The longest start of `text` that fits in `maxBytes` of UTF-8, cut between characters. */
export function clipBytes(text: string, maxBytes: number): string {
  if (Buffer.byteLength(text) <= maxBytes) return text;
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(Math.max(0, maxBytes))).read);
}

/** `text` on one line, ending in an ellipsis where it had to be cut. */
export function oneLine(text: string, maxBytes: number): string {
  const line = text.replace(/\s+/g, " ").trim();
  return Buffer.byteLength(line) <= maxBytes ? line : `${clipBytes(line, maxBytes - 3)}…`;
}
