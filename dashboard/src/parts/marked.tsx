import type { VNode } from "preact";

const MAX_WORDS = 40;

/** Text with the words of a query marked. A word also marks the start of a longer one, as `retry` does in `retrying`. */
export function Marked({ text, words }: { text: string; words: readonly string[] }): VNode {
  const plain = words.flatMap((word) => word.match(/[\p{L}\p{N}_]{3,}/gu) ?? []).slice(0, MAX_WORDS);
  if (plain.length === 0) return <>{text}</>;
  const pattern = new RegExp(`(?<![a-z0-9])((?:${plain.sort((a, b) => b.length - a.length).join("|")})+)`, "iu");
  return <>{text.split(pattern).map((part, index) => (index % 2 ? <mark key={index}>{part}</mark> : part))}</>;
}
