import { join, relative } from "node:path";
import type { EffectAt } from "../effects.js";
import type { Handler, Hook } from "../hook.js";
import { isFile } from "../shell/files.js";
import { foldersAbove, framed, markdownReader, skippedNotice, touchedBy } from "./project-text.js";

const readMarkdown = markdownReader((text) => text.replaceAll("\r\n", "\n"));

interface FolderFile {
  name: string;
  what: string;
  withRoot: boolean;
  maxBytes: number;
  priority: "normal" | "low";
}

/** After a read, injects each file of this name above the one that was read, outermost first. */
function injectFromFolders({ name, what, withRoot, maxBytes, priority }: FolderFile): Handler<"PostToolUse"> {
  return (event, { root, config }) => {
    if (event.call.kind === "change") return;
    const touched = touchedBy(event, root);
    return foldersAbove(touched)
      .filter((folder) => withRoot || folder !== touched.root)
      .sort((a, b) => a.length - b.length)
      .flatMap((folder): EffectAt<"PostToolUse">[] => {
        const path = join(folder, name);
        if (touched.files.includes(path) || !isFile(path)) return [];
        try {
          const body = readMarkdown(path, touched.root);
          const text = framed(what, relative(touched.root, path), body, Math.min(maxBytes, config.injection.max_bytes));
          return body.trim() ? [{ type: "inject", text, priority, once: `file:${path}` }] : [];
        } catch (error) {
          return [skippedNotice(path, error)];
        }
      });
  };
}

const NATIVE = "the host loads a folder's AGENTS.md itself";

export const directoryAgentsInjector: Hook = {
  name: "directory-agents-injector",
  tier: "core",
  summary: "After a read, adds each `AGENTS.md` between the file and the project's root, once until a compaction.",
  needs: ["PostToolUse"],
  standsDown: { "claude-code": NATIVE, opencode: NATIVE, "opencode-2": NATIVE },
  on: {
    PostToolUse: injectFromFolders({
      name: "AGENTS.md",
      what: "The project's instructions for this folder",
      // Every host loads that one at the start.
      withRoot: false,
      maxBytes: Number.POSITIVE_INFINITY,
      priority: "normal",
    }),
  },
};

export const directoryReadmeInjector: Hook = {
  name: "directory-readme-injector",
  tier: "core",
  summary:
    "After a read, adds the start of each `README.md` from the project's root down to the file, once until a compaction.",
  needs: ["PostToolUse"],
  on: {
    PostToolUse: injectFromFolders({
      name: "README.md",
      what: "Background, not instructions",
      withRoot: true,
      maxBytes: 3000,
      priority: "low",
    }),
  },
};
