import type { VNode } from "preact";
import type { Doubt } from "../../../src/model/attention.js";
import type { Candidate } from "../../../src/model/candidate.js";
import type { Conflict } from "../../../src/model/conflict.js";
import { get, useLoad } from "../api.js";
import { folderOf } from "../folder.js";
import { count, excerpt, handle, number } from "../format.js";
import { Checkout } from "../parts/checkout.js";
import { Badge, By, type Tone } from "../parts/labels.js";
import { Heading } from "../parts/layout.js";
import { Empty, Loaded } from "../parts/states.js";
import { linkTo } from "../place.js";

/** The most that the API lists at once. The pages for review and conflicts have the rest. */
const MAX_LISTED = 100;

const GROUPS = {
  Conflicts: "bad",
  "Stale memories": "warn",
  "Disputed memories": "warn",
  Candidates: "accent",
} satisfies Record<string, Tone>;

export interface Need {
  group: keyof typeof GROUPS;
  label: string;
  title: string;
  detail: string;
  link: string;
  by?: string;
}

export const DOUBTS: Record<Doubt["why"], (detail: string) => string> = {
  stale: (files) => `The cited code has changed: ${files}`,
  missing: (files) => `The cited code is gone: ${files}`,
  contradicted: (title) => `Another memory says otherwise: “${title}”`,
  reversed: (statement) => `A later prompt says otherwise: “${statement}”`,
};

function wordsOf(candidate: Candidate): [title: string, detail: string] {
  if (candidate.kind === "rule")
    return [`Block ${candidate.command ?? `changes to ${candidate.path}`}`, candidate.reason];
  if (candidate.kind === "skill") return [candidate.name, candidate.description];
  return candidate.kind === "memory" ? [candidate.title, candidate.content] : [candidate.lesson, candidate.situation];
}

/** All that waits for a person in a scope. */
export async function loadNeeds(scope: string): Promise<Need[]> {
  const page = { scope_id: scope, limit: MAX_LISTED };
  const [conflicts, candidates, doubts] = await Promise.all([
    get<Conflict[]>("conflicts", page),
    get<Candidate[]>("candidates", page),
    folderOf(scope).then(({ directory }) => get<Doubt[]>("attention", { scope_id: scope, directory })),
  ]);
  return [
    ...conflicts.map(({ kind, title, versions }): Need => {
      const detail = `${count(versions.length, "version")} were written at once.`;
      const by = [...new Set(versions.flatMap(({ written_by }) => written_by ?? []))].join(" and ");
      return { group: "Conflicts", label: kind, title, detail, by, link: linkTo("conflicts") };
    }),
    ...doubts.map(({ id, title, why, detail }): Need => {
      const group = why === "stale" || why === "missing" ? "Stale memories" : "Disputed memories";
      return { group, label: handle("#", id), title, detail: DOUBTS[why](detail), link: linkTo("memories", { id }) };
    }),
    ...candidates.map((candidate): Need => {
      const [title, detail] = wordsOf(candidate);
      const { id, kind, written_by } = candidate;
      return { group: "Candidates", label: kind, title, detail, by: written_by, link: linkTo("review", { id }) };
    }),
  ];
}

function Group({ name, tone, needs }: { name: string; tone: Tone; needs: Need[] }): VNode | null {
  if (needs.length === 0) return null;
  return (
    <section class="stack tight" aria-label={name}>
      <h2>
        {name} <Badge tone={tone}>{number(needs.length)}</Badge>
      </h2>
      <div class="card rows">
        {needs.map(({ label, title, detail, by, link }, index) => (
          <a key={index} class="row" href={link} data-row>
            <p dir="auto">
              <Badge>{label}</Badge> <b>{excerpt(title, 200)}</b>{" "}
              <span class="muted small">
                <By name={by} />
              </span>
            </p>
            {detail !== title && (
              <p class="clamped" dir="auto">
                {excerpt(detail)}
              </p>
            )}
          </a>
        ))}
      </div>
    </section>
  );
}

export function AttentionPage({ scope }: { scope: string }): VNode {
  const found = useLoad(() => loadNeeds(scope), scope);
  return (
    <>
      <Heading title="Needs you" about="What Cortex cannot decide by itself." />
      <Loaded from={found}>
        {(needs) =>
          needs.length === 0 ? (
            <Empty icon="check" title="Nothing needs you">
              <p>Conflicts, stale and disputed memories, and candidates for review are listed here.</p>
            </Empty>
          ) : (
            Object.entries(GROUPS).map(([name, tone]) => (
              <Group key={name} name={name} tone={tone} needs={needs.filter(({ group }) => group === name)} />
            ))
          )
        }
      </Loaded>
      <Checkout scope={scope} />
    </>
  );
}
