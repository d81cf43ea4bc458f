import { Anchors } from "../../edit/anchors.js";
import { parseDocument, readText } from "../../edit/document.js";
import type { Hook } from "../../pipeline/hook.js";
import { CortexError } from "../../system/errors.js";

const NUMBERED_LINE = /^(\d+): (.*?)\r?$/s;
const OWN_TOOLS = "its edit tool cannot be replaced; with `hashline: true`, the MCP tool cortex_read shows anchors";

function anchorsOf(path: string): Anchors | undefined {
  try {
    return new Anchors(parseDocument(readText(path) ?? "").lines);
  } catch (error) {
    // A folder, an image or a file that Hashline does not edit.
    if (error instanceof CortexError) return undefined;
    throw error;
  }
}

export const hashlineReadEnhancer: Hook = {
  name: "hashline-read-enhancer",
  tier: "core",
  summary: "Shows each line of a read as `LINE#ID|text`. Disabling it also gives the host its own edit tool back.",
  stage: "rewrite",
  needs: ["PostToolUse:replaceOutput"],
  standsDown: ({ traits }) => !traits.editToolReplaceable && OWN_TOOLS,
  optIn: { key: "hashline", enabled: ({ hashline, profile }) => hashline ?? profile === "strict" },
  on: {
    PostToolUse({ call, output, failed, session }) {
      if (session.anchoredEdit === false) return;
      const anchors = call.kind === "read" && !failed ? anchorsOf(call.path) : undefined;
      if (!anchors) return;
      // A line that the host cut short, or that has changed since, gets no anchor: the model has not seen it.
      const rows = output.split("\n").map((row) => {
        const [, number, text] = NUMBERED_LINE.exec(row) ?? [];
        const line = Number(number);
        const shown = line === 1 ? text?.replace(/^\uFEFF/, "") : text;
        return shown !== undefined && shown === anchors.lines[line - 1] ? anchors.show(line) : row;
      });
      const anchored = rows.join("\n");
      return anchored === output ? undefined : { type: "replaceOutput", output: anchored };
    },
  },
};
