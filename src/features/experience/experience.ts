import { propose } from "../../memory/candidates.js";
import { memoryOfExperience } from "../../memory/experiences.js";
import { CANDIDATES } from "../../memory/kinds/candidate.js";
import { listRecords } from "../../memory/records.js";
import type { Candidate } from "../../model/candidate.js";
import { handleOf } from "../../model/fields.js";
import { memoryHook, type Slot, write } from "../../pipeline/hook.js";
import { slashedPath } from "../../system/real-path.js";
import { clipBytes, oneLine } from "../../text/clip.js";
import { frame } from "../../text/frame.js";
import { redact } from "../../text/redact.js";
import { giving } from "../memory/given-items.js";
import { errorLine, errorRegion, resultOf } from "./commands.js";

interface Failure {
  command: string;
  error: string;
  /** Edited since. */
  files: string[];
}

const FAILURES: Slot<Failure[]> = { name: "experience.failures", initial: [] };
const MAX_FAILURES = 10;
const MAX_EXPERIENCES = 1000;

/** An error without what differs from run to run: folders, line numbers, times and addresses. */
function stable(text: string): string {
  return text
    .replace(/(?<![\w.@-])(?:\/[\w.@-]+)+\/(?=[\w.@-])/g, "")
    .replace(/\b0x[0-9a-f]+\b|(?<=:|line |\(|,)\d+\b|\b[\d.]+ ?m?s\b/gi, "N");
}

const wordsOf = (text: string): string[] =>
  stable(text)
    .toLowerCase()
    .match(/[\p{L}\p{N}_]+/gu) ?? [];

/** The output prints the experience's error; or, with none given, its situation names the output's code or words. */
function describes({ error, situation }: Candidate<"experience">, printed: string, line: string): boolean {
  if (error) return printed.includes(` ${wordsOf(error).join(" ")} `);
  const known = new Set(wordsOf(situation));
  const words = wordsOf(line).filter((word) => word.length > 2 && word !== "error");
  const code = /\b(E[A-Z]{5,}|ERR_[A-Z_]+|[A-Z]{1,3}\d{4,5})\b/.exec(line)?.[0];
  const shared = words.filter((word) => known.has(word)).length;
  return known.has(code?.toLowerCase() ?? "") || (shared >= 3 && shared >= 0.6 * words.length);
}

export const offerExperience = memoryHook({
  name: "experience-offer",
  tier: "memory",
  summary: "When a command fails with the error that an approved experience describes, offers that experience at once.",
  on: {
    async PostToolUse(event, { host, ledger, scopeId }) {
      if (event.call.kind !== "shell" || resultOf(event, host) === "passed") return;
      const filter = { kinds: ["experience"], statuses: ["approved"], limit: MAX_EXPERIENCES };
      const approved = (await listRecords(CANDIDATES, ledger, scopeId, filter)) as Candidate<"experience">[];
      if (approved.length === 0) return;
      const printed = ` ${wordsOf(errorRegion(event.output)).join(" ")} `;
      const line = errorLine(event.output) ?? "";
      const match = approved.find((experience) => describes(experience, printed, line));
      const memory =
        match && (await ledger.read(scopeId, async (db, scope) => scope && memoryOfExperience(db, scope.id, match)));
      if (!memory) return;
      const body = `[${handleOf("memory", memory.id)} ${memory.updated_at.slice(0, 10)}] ${clipBytes(memory.content, 1500)}`;
      return {
        type: "inject",
        priority: "high",
        once: `experience:${memory.id}`,
        receipt: giving([], [{ kind: "memory", id: memory.id }]),
        text: frame(body, "This error was met before"),
      };
    },
  },
});

export const proposeExperience = memoryHook({
  name: "experience-proposer",
  tier: "memory",
  summary:
    "When a command failed and then passed after edits, proposes that as an experience for review, once for each error.",
  on: {
    PostToolUse(event, { host, state, ledger, scopeId, root }) {
      const { call } = event;
      const failures = state.get(FAILURES);
      if (call.kind === "change" && !event.failed && failures.length > 0) {
        const paths = call.changes.map(({ path }) => slashedPath(root, path));
        state.set(
          FAILURES,
          failures.map((failure) => ({ ...failure, files: [...new Set([...failure.files, ...paths])].slice(0, 10) })),
        );
      }
      if (call.kind !== "shell" || (failures.length === 0 && resultOf(event, host) !== "failed")) return;
      const command = oneLine(redact(call.command), 300);
      const earlier = failures.find((failure) => failure.command === command);
      if (resultOf(event, host) === "failed") {
        const error = earlier ? undefined : errorLine(redact(errorRegion(event.output)));
        if (error)
          state.set(FAILURES, [...failures, { command, error: stable(error), files: [] }].slice(-MAX_FAILURES));
      } else if (earlier && resultOf(event, host) === "passed") {
        state.set(
          FAILURES,
          failures.filter((failure) => failure !== earlier),
        );
        if (earlier.files.length === 0) return;
        const files = earlier.files.join(", ");
        const experience = {
          kind: "experience" as const,
          situation: `\`${command}\` failed with: ${earlier.error}`,
          error: earlier.error,
          action: `Edited ${files}.`,
          outcome: "The same command then passed.",
          lesson: `When \`${command}\` fails this way, look at ${files}.`,
          evidence: [`Seen in ${event.session.host} session ${event.session.id}.`],
        };
        return write(() => propose(ledger, scopeId, experience, { automatic: { session_id: event.session.id } }));
      }
    },
  },
});
