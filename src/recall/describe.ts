import { handleOf } from "../memory/ids.js";
import { clipBytes } from "../memory/text.js";
import type { Hit } from "./types.js";

/** A hit as a headline and the start of its text, for the terminal and for tool results. */
export function describeHit(hit: Hit, maxBytes = 400): string {
  const marks = [hit.type, hit.time.slice(0, 10), hit.freshness !== "fresh" && hit.freshness].filter(Boolean);
  const whole = hit.content.replace(/\s+/g, " ");
  const start = clipBytes(whole, maxBytes);
  const name = (hit.title ?? hit.author ?? "source").replace(/\s+/g, " ");
  return `${handleOf(hit.kind, hit.id)} ${name} (${marks.join(", ")})\n  ${start}${start === whole ? "" : "…"}`;
}
