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

export const GAP = "\n[…]\n";

/** The start and the end of an over-long text, which fit in `maxBytes` with the `GAP` between them. */
export function endsOf(text: string, maxBytes: number): [start: string, end: string] {
  const half = Math.floor((maxBytes - Buffer.byteLength(GAP)) / 2);
  const last = Buffer.from(text.slice(-half)).subarray(-half).toString();
  return [clipBytes(text, half), last.replace(/^\uFFFD+/, "")];
}

/** `text` within `maxBytes`, without its middle if need be: what is asked about a pasted log comes before or after it. */
export const clipMiddle = (text: string, maxBytes: number): string =>
  Buffer.byteLength(text) <= maxBytes ? text : endsOf(text, maxBytes).join(GAP);

/** The same for text that has yet to be redacted, whose end must not be cut off from what marks it as secret. */
export function clipMiddleUnredacted(text: string, maxBytes: number): string {
  if (Buffer.byteLength(text) <= maxBytes) return text;
  const [start, last] = endsOf(text, maxBytes);
  const end = last.replace(/^[^\n]{0,4096}\n|^\S{0,4096}/, "");
  const middle = text.slice(Math.max(0, start.length - 32), text.length - end.length);
  return start + GAP + (/<private|PRIVATE KEY/i.test(middle) ? "" : end);
}
