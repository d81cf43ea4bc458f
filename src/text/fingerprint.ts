import { redact } from "./redact.js";

/**
 * Seven characters by which a line of code is recognised later, wherever it has moved and however it is indented.
 * A line without a letter or a digit, such as `}`, has none. Secrets are masked first, so that none can be guessed
 * from the fingerprint.
 */
export function lineFingerprint(line: string): string | undefined {
  if (!/[\p{L}\p{N}]/u.test(line)) return undefined;
  // FNV-1a, twice with different primes. An import hashes every line that was ever written, and a call into
  // `node:crypto` for each would cost several times as much.
  const text = redact(line).replace(/\s+/g, "");
  let [low, high] = [0x811c9dc5, 0x811c9dc5];
  for (let at = 0; at < text.length; at++) {
    low = Math.imul(low ^ text.charCodeAt(at), 0x01000193);
    high = Math.imul(high ^ text.charCodeAt(at), 0x9e3779b1);
  }
  // 36 bits fit in seven digits of base 36.
  return ((high >>> 28) * 2 ** 32 + (low >>> 0)).toString(36).padStart(7, "0");
}
