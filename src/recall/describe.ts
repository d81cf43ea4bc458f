import { handleOf } from "../memory/ids.js";
import { clipBytes } from "../text/clip.js";
import type { Explanation, Hit, LeftOut } from "./types.js";

/** A hit as a headline and the start of its text, for the terminal and for tool results. */
export function describeHit(hit: Hit, maxBytes = 400): string {
  const marks = [hit.type, hit.time.slice(0, 10), hit.freshness !== "fresh" && hit.freshness].filter(Boolean);
  const whole = hit.content.replace(/\s+/g, " ");
  const start = clipBytes(whole, maxBytes);
  const name = (hit.title ?? hit.author ?? "source").replace(/\s+/g, " ");
  return `${handleOf(hit.kind, hit.id)} ${name} (${marks.join(", ")})\n  ${start}${start === whole ? "" : "…"}`;
}

/** Why a hit ranked where it did, to go under `describeHit`. */
export function describeExplanation(score: number, { signals, matched, context }: Explanation): string {
  const parts = Object.entries(signals).map(([name, value]) => `${name} ${value.toFixed(2)}`);
  return [
    `  score ${score.toFixed(2)} = ${parts.join(" + ").replaceAll(/\+ (\w+) -/g, "- $1 ")}`,
    `  matched: ${matched.join(" ") || "none of the words"}`,
    `  context: ${context === "included" ? context : `left out (${context})`}`,
  ].join("\n");
}

export function describeLeftOut({ kind, id, title, reason }: LeftOut): string {
  return `Left out: ${[handleOf(kind, id), title?.replace(/\s+/g, " ")].filter(Boolean).join(" ")} (${reason})`;
}
