import { createHmac } from "node:crypto";
import type { Span } from "./values.js";

/** A value's length, 16 bits of a rolling hash that says where to look, and the HMAC that decides. Both are keyed. */
export type HashedValue = readonly [length: number, rolling: number, hmac: string];

/** Bounds the work for each text. Past it, the values that were seen first give way. */
const MAX_VALUES = 64;

function rollingHash(value: string, base: number): number {
  let hash = 0;
  for (let at = 0; at < value.length; at++) hash = (Math.imul(hash, base) + value.charCodeAt(at)) | 0;
  return hash;
}

/** A plain word or number is a secret only on its own, and anything else also inside a longer word. */
export const standsAt = (text: string, [start, end]: Span): boolean =>
  !/^(?:[a-z]+|\d+)$/i.test(text.slice(start, end)) || !/[a-z\d]/i.test((text[start - 1] ?? "") + (text[end] ?? ""));

/** Recognises the values that one session has had masked, without holding any of them. */
export class MaskedValues {
  private key?: Buffer;

  /** `readKey` is called when the first value is added or looked for. `hashes` is replaced, never changed. */
  constructor(
    private readonly readKey: () => Buffer,
    public hashes: readonly HashedValue[] = [],
  ) {}

  add(value: string): void {
    const hmac = this.hmac(value);
    if (this.hashes.some((known) => known[2] === hmac)) return;
    const hashed: HashedValue = [value.length, rollingHash(value, this.base()) >>> 16, hmac];
    this.hashes = [...this.hashes, hashed].slice(-MAX_VALUES);
  }

  find(text: string): Span[] {
    const spans: Span[] = [];
    for (const [length, rolling, hmac] of this.hashes) {
      if (length > text.length) continue;
      const base = this.base();
      let power = 1;
      for (let step = 0; step < length; step++) power = Math.imul(power, base);
      let hash = rollingHash(text.slice(0, length), base);
      let checked: number | undefined;
      let isValue = false;
      for (let end = length; end <= text.length; end++) {
        if (hash >>> 16 === rolling) {
          // A run of one character would otherwise cost an HMAC at every place.
          if (hash !== checked) isValue = this.hmac(text.slice(end - length, end)) === hmac;
          checked = hash;
          if (isValue && standsAt(text, [end - length, end])) spans.push([end - length, end]);
        }
        hash = (Math.imul(hash, base) + text.charCodeAt(end) - Math.imul(text.charCodeAt(end - length), power)) | 0;
      }
    }
    return spans;
  }

  private base(): number {
    this.key ??= this.readKey();
    return this.key.readInt32LE() | 1;
  }

  private hmac(value: string): string {
    this.key ??= this.readKey();
    return createHmac("sha256", this.key).update(value).digest("base64url").slice(0, 16);
  }
}
