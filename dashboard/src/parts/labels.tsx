import type { ComponentChildren, VNode } from "preact";
import { ago } from "../format.js";

export type Tone = "plain" | "accent" | "good" | "warn" | "bad";

const WORDS: Record<Exclude<Tone, "plain">, string[]> = {
  accent: ["open", "pending", "inject", "continue"],
  good: ["fresh", "approved", "accepted", "verified", "passed", "succeeded", "running", "ok"],
  warn: ["stale", "asked", "partial", "untrusted", "warn", "retired", "superseded"],
  bad: ["missing", "rejected", "declined", "failed", "blocked", "block", "invalid", "fail"],
};

export const toneOf = (state: string): Tone =>
  (Object.keys(WORDS) as (keyof typeof WORDS)[]).find((tone) => WORDS[tone].includes(state)) ?? "plain";

export function Badge({ tone = "plain", children }: { tone?: Tone; children: ComponentChildren }): VNode {
  return (
    <span class="badge" data-tone={tone}>
      {children}
    </span>
  );
}

/** One of Cortex's own words for a state, in its colour. */
export const State = ({ is }: { is: string }): VNode => <Badge tone={toneOf(is)}>{is}</Badge>;

/** The teammate behind something. Outside a team there is none. */
export const By = ({ name, did = "by" }: { name?: string; did?: string }): VNode | null =>
  name ? <span>{`${did} ${name}`}</span> : null;

export function Time({ at }: { at: string }): VNode {
  return (
    <time dateTime={at} title={new Date(at).toLocaleString()}>
      {ago(at)}
    </time>
  );
}

/** Names and values; one without a value is left out. */
export function Facts({ of }: { of: Record<string, ComponentChildren> }): VNode {
  return (
    <dl class="facts">
      {Object.entries(of)
        .filter(([, value]) => value)
        .map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}
