// An anchor is `LINE#ID`. The ID carries two numbers: a hash of the line, and the sum of the hashes up to it.
// The difference between two sums covers every line between them, so a range is verified from its two ends,
// with nothing remembered between the read and the edit.

const DIGITS = 3;
const MODULUS = 36 ** DIGITS;
const ANCHOR = /^\s*(\d+)#(\w+)(?:\|.*)?\s*$/s;

export interface Anchor {
  /** From 1. */
  line: number;
  id: string;
}

/** FNV-1a, with a last mix so that the low digits depend on every bit. */
function hashOf(text: string, seed: number): number {
  let hash = Math.imul(seed, 0x9e3779b1) ^ 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  return (hash ^ (hash >>> 13)) >>> 0;
}

const wrapped = (value: number): number => ((value % MODULUS) + MODULUS) % MODULUS;
const digits = (value: number): string => wrapped(value).toString(36).padStart(DIGITS, "0");

/** An ID's first half is the hash plus the sum, so a typing error in either half gives a wrong hash and is caught. */
function decode(id: string): { hash: number; sum: number } {
  const sum = Number.parseInt(id.slice(DIGITS), 36);
  return { hash: wrapped(Number.parseInt(id.slice(0, DIGITS), 36) - sum), sum };
}

/** Parses `LINE#ID`. Models often copy the `|text` after it too, which is ignored. */
export function parseAnchor(text: string): Anchor | undefined {
  const [, line, id] = ANCHOR.exec(text) ?? [];
  return id ? { line: Number(line), id } : undefined;
}

/** The anchors of one version of a file. */
export class Anchors {
  private readonly hashes = [0];
  private readonly sums = [0];

  constructor(readonly lines: readonly string[]) {
    const repeated = new Map<string, boolean>();
    for (const text of lines) repeated.set(text, repeated.has(text));
    let hash = 0;
    let sum = 0;
    for (const [index, text] of lines.entries()) {
      // The hash of a repeated line, such as `}`, also covers the lines above it up to a unique one. Otherwise, after
      // lines have shifted, another `}` at the same line number would match the old anchor.
      hash = hashOf(text, repeated.get(text) ? hash ^ ~index : index);
      sum = wrapped(sum + hashOf(text, index + 1));
      this.hashes.push(wrapped(hash));
      this.sums.push(sum);
    }
  }

  /** `LINE#ID|text` */
  show(line: number): string {
    const sum = this.sums[line] ?? 0;
    return `${line}#${digits((this.hashes[line] ?? 0) + sum)}${digits(sum)}|${this.lines[line - 1]}`;
  }

  holds({ line, id }: Anchor): boolean {
    return line >= 1 && /^[0-9a-z]{6}$/.test(id) && decode(id).hash === this.hashes[line];
  }

  /** Whether every line from `first` to `last` is as it was when the two were shown. */
  holdsRange(first: Anchor, last: Anchor): boolean {
    if (!this.holds(first) || !this.holds(last)) return false;
    const now = (this.sums[last.line] ?? 0) - (this.sums[first.line] ?? 0);
    return first.line === last.line || wrapped(decode(last.id).sum - decode(first.id).sum) === wrapped(now);
  }
}
