import { smallText } from "../../edit/document.js";
import { STALE_ANCHORS } from "../../edit/splice.js";
import type { EffectAt } from "../../pipeline/effects.js";
import type { FileChange } from "../../pipeline/events.js";
import type { Hook } from "../../pipeline/hook.js";

const NOT_FOUND = "The text to replace is not in the file. Read the file again, and retry with its exact current text.";
const ADVICE: [error: RegExp, advice: string][] = [
  [
    new RegExp(STALE_ANCHORS),
    "Retry the edit with the fresh LINE#ID anchors in that error. Check first that they are on the lines you mean: the text may have moved.",
  ],
  [
    /multiple matches|found \d+ matches|found multiple times/i,
    "The text to replace occurs more than once. Read the file again, and retry with enough lines around it to be unique.",
  ],
  [
    /are identical|exactly the same|must be different|change nothing/i,
    "That edit would change nothing. Read the file again: it may already be as you want it.",
  ],
  [/could not find oldString|(oldString|to replace) not found|failed to find (expected lines|context)/i, NOT_FOUND],
];

function advise(
  text: string,
  changes: readonly FileChange[],
): EffectAt<"PreToolUse" | "PostToolUse"> & { type: "inject" } {
  return { type: "inject", text, priority: "high", once: `edit-error:${text.slice(0, 30)}:${changes[0]?.path}` };
}

/** A patch matches whatever the spacing and the kind of dash or quote, so only letters and digits are compared. */
function cannotApply({ path, op, edits }: FileChange): boolean {
  const words = (text: string): string => text.replace(/\W+/g, "");
  const text = op === "modify" ? smallText(path) : undefined;
  return (
    text !== undefined && edits.some(({ before }) => !text.includes(before) && !words(text).includes(words(before)))
  );
}

export const editErrorRecovery: Hook = {
  name: "edit-error-recovery",
  tier: "core",
  summary:
    "After a failed edit, says how to retry: with the fresh anchors, or after reading the file again. Once for each file and cause.",
  needs: ["PostToolUse"],
  limits: ({ traits }) =>
    !traits.reportsRefusedCalls && "no hook hears of a failed cortex_edit, so only its own error says how to retry",
  on: {
    // Where no event follows a patch that fails, the advice has to go with the call.
    PreToolUse({ call }, { host }) {
      const willFail =
        !host.traits.reportsRefusedCalls && call.kind === "change" ? call.changes.filter(cannotApply) : [];
      return willFail.length > 0 ? advise(NOT_FOUND, willFail) : undefined;
    },
    PostToolUse({ call, failed, output }) {
      if (call.kind !== "change" || !failed) return;
      const advice = ADVICE.find(([error]) => error.test(output.slice(0, 500)))?.[1];
      return advice ? advise(advice, call.changes) : undefined;
    },
  },
};
