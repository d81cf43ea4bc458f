import { briefDiff, diffOf } from "../../edit/diff.js";
import { smallText } from "../../edit/document.js";
import type { Hook } from "../../pipeline/hook.js";
import { isStrict } from "../../pipeline/session/strict.js";
import { isInside } from "../../system/real-path.js";
import { rememberBefore, textBefore } from "../tool-output/before-change.js";

export const hashlineEditDiffEnhancer: Hook = {
  name: "hashline-edit-diff-enhancer",
  tier: "core",
  summary:
    "In a strict session or with `hashline: true`, adds the diff and its line counts to the result of a write over a project file, so that a lost line shows.",
  stage: "rewrite",
  needs: ["PreToolUse", "PostToolUse:replaceOutput"],
  standsDown: ({ native }) => native.writeDiffs && "the host shows the diff of a write itself",
  optIn: { key: "hashline", enabled: ({ hashline }) => hashline !== false },
  on: {
    PreToolUse(event) {
      if (event.call.kind === "change" && event.call.changes.some(({ op }) => op === "write")) rememberBefore(event);
    },
    PostToolUse(event, context) {
      const { root, config } = context;
      if (!(config.hashline ?? isStrict(context))) return;
      const { call, failed, output } = event;
      if (call.kind !== "change" || failed) return;
      const reports = call.changes.flatMap(({ op, path }) => {
        const before = op === "write" ? textBefore(event, path) : undefined;
        const after = before && isInside(root, path) ? smallText(path) : undefined;
        if (!before || after === undefined || after === before) return [];
        const diff = diffOf(path, before, after);
        return `Replaced ${path} (+${diff.additions} -${diff.deletions}).\n${briefDiff(diff)}`;
      });
      return reports.length > 0 ? { type: "replaceOutput", output: [output, ...reports].join("\n") } : undefined;
    },
  },
};
