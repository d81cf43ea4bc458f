import { relative } from "node:path";
import { smallText } from "../../edit/document.js";
import type { FileChange, HookEvent } from "../../pipeline/events.js";
import type { Hook } from "../../pipeline/hook.js";
import { isStrict } from "../../pipeline/session/strict.js";
import { defuse } from "../../text/frame.js";
import { rememberBefore, textBefore } from "../tool-output/before-change.js";
import { commentsIn, isSourceFile } from "./extract.js";
import { faultOf } from "./judge.js";
import { isScratch } from "./scratch.js";

const MAX_FINDINGS = 8;
const MAX_QUOTED_CHARS = 120;
const ADVICE = "Remove them, or say why the code is as it is. The edit itself was applied.";

function findingsIn({ path, movedTo, edits }: FileChange, event: HookEvent<"PostToolUse">, root: string): string[] {
  const file = movedTo ?? path;
  const written = edits.map(({ after }) => after).join("\n");
  if (!isSourceFile(file) || !/\/[/*]|#|--/.test(written)) return [];
  const before = textBefore(event, path) ?? edits.map((edit) => edit.before).join("\n");
  const isNew = (row: string): boolean => written.includes(row) && !before.includes(row);
  const added = (source: string): boolean => source.split("\n").some((row) => isNew(row.trim()));
  // The whole file tells a comment from the inside of a string, which a fragment cannot.
  const whole = smallText(file);
  return commentsIn(file, whole ?? written, added).flatMap((comment) => {
    const fault = faultOf(comment);
    const place = relative(root, file) + (whole === undefined ? "" : `:${comment.line}`);
    return fault
      ? defuse(`- ${JSON.stringify(place)} ${fault}: ${JSON.stringify(comment.text.slice(0, MAX_QUOTED_CHARS))}`)
      : [];
  });
}

export const commentChecker: Hook = {
  name: "comment-checker",
  tier: "core",
  summary:
    "Flags comments that an edit added and that narrate the change or restate the code. It never undoes the edit, and outside a strict session leaves scratch files alone.",
  needs: ["PostToolUse"],
  on: {
    PreToolUse: rememberBefore,
    async PostToolUse(event, context) {
      const { root, config } = context;
      if (event.call.kind !== "change" || event.failed) return;
      const findings: string[] = [];
      for (const change of event.call.changes) {
        const found = findingsIn(change, event, root);
        if (found.length === 0) continue;
        if (isStrict(context) || !(await isScratch(root, change.movedTo ?? change.path))) findings.push(...found);
      }
      if (findings.length === 0) return;
      const more = findings.length > MAX_FINDINGS ? [`- and ${findings.length - MAX_FINDINGS} more`] : [];
      const advice = config.comment_checker.custom_prompt ?? ADVICE;
      const heading = "Comment check: these new comments tell a later reader nothing.";
      return { type: "inject", text: [heading, ...findings.slice(0, MAX_FINDINGS), ...more, advice].join("\n") };
    },
  },
};
