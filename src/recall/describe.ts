import { handleOf } from "../model/fields.js";
import type { Explanation, LeftOut } from "./types.js";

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
