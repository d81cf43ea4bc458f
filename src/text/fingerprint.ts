import { createHash } from "node:crypto";
import { redact } from "./redact.js";

/**
 * Seven characters by which a line of code is recognised later, wherever it has moved and however it is indented.
 * A line without a letter or a digit, such as `}`, has none. Secrets are masked first, so that none can be guessed
 * from the fingerprint.
 */
export function lineFingerprint(line: string): string | undefined {
  if (!/[\p{L}\p{N}]/u.test(line)) return undefined;
  return createHash("sha1").update(redact(line).replace(/\s+/g, "")).digest("base64url").slice(0, 7);
}
