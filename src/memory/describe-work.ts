// Handoffs and candidates as text.

import type { Candidate } from "../model/candidate.js";
import type { Handoff } from "../model/handoff.js";
import { oneLine } from "../text/clip.js";

const minute = (time: string): string => `${time.slice(0, 16).replace("T", " ")} UTC`;

const remarksOn = ({ from_elsewhere, looks_finished, written_by }: Handoff): string[] =>
  [
    from_elsewhere ? "from another person or machine" : [],
    written_by ? `by ${written_by}` : [],
    looks_finished ? "looks finished" : [],
  ].flat();

export function handoffHeadline(handoff: Handoff): string {
  const { id, line, status, automatic, updated_at, objective } = handoff;
  const facts = [status, ...(automatic ? ["automatic"] : remarksOn(handoff)), minute(updated_at)];
  return `h${id} ${line} (${facts.join(", ")}): ${oneLine(objective, 100)}`;
}

export function handoffMarkdown(handoff: Handoff): string {
  const { id, line, status, outcome, revision, updated_at, host, branch, commit } = handoff;
  const facts = [
    `h${id}`,
    outcome ? `${status}: ${outcome}` : status,
    ...remarksOn(handoff),
    `revision ${revision}`,
    minute(updated_at),
    host && `from ${host}`,
    branch && `branch ${branch}`,
    commit && `commit ${commit.slice(0, 12)}`,
  ];
  const list = (items: readonly string[]): string =>
    items.map((item) => `- ${item.replaceAll("\n", "\n  ")}`).join("\n");
  const sections = {
    Objective: handoff.objective,
    Progress: list(
      handoff.progress.map(({ claim, basis, evidence }) => `${claim} (${basis}${evidence ? `: ${evidence}` : ""})`),
    ),
    "Open todos": list(handoff.todos),
    Blockers: list(handoff.blockers),
    "Next step": handoff.next_step,
    "Last reply": handoff.reply?.replace(/^/gm, "> "),
    "Files changed": list(handoff.files),
    "Last tests": list(handoff.tests.map(({ command, result }) => `${result}: ${command}`)),
    "Left out": list(handoff.omissions),
    [status === "asked" ? "Question" : "Note"]: handoff.note,
  };
  const filled = Object.entries(sections).flatMap(([title, body]) => (body ? `## ${title}\n\n${body}` : []));
  return [`# Handoff: ${line}`, facts.filter(Boolean).join(", "), ...filled].join("\n\n");
}

export function describeRule({ path, command }: Candidate<"rule">): string {
  return path === undefined ? `never run "${command}"` : `never change ${path}`;
}

function gistOf(candidate: Candidate): string {
  if (candidate.kind === "rule") return describeRule(candidate);
  if (candidate.kind === "memory" && candidate.supersedes)
    return `supersede an older memory with: ${candidate.content}`;
  if (candidate.kind === "memory") return `${candidate.global ? "in all your projects: " : ""}${candidate.content}`;
  return candidate.kind === "skill" ? candidate.name : candidate.lesson;
}

export function candidateHeadline(candidate: Candidate): string {
  const { id, kind, status, revision, personal, written_by, reviewed_by } = candidate;
  const facts = [
    reviewed_by ? `${status} by ${reviewed_by}` : status,
    personal && "personal",
    written_by && `proposed by ${written_by}`,
  ];
  return `c${id} ${kind} (${facts.filter(Boolean).join(", ")}, revision ${revision}): ${oneLine(gistOf(candidate), 120)}`;
}

/** Everything that a reviewer approves, uncut. */
export function describeCandidate(candidate: Candidate): string {
  const { id, uuid, scope_id, revision, created_at, updated_at, status, kind, evidence, ...fields } = candidate;
  const lines = Object.entries(fields).flatMap(([name, value]) =>
    typeof value === "string" ? `${name}: ${value}` : [],
  );
  return [candidateHeadline(candidate), ...lines, ...evidence.map((entry) => `evidence: ${entry}`)].join("\n");
}
