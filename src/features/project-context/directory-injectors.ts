import { join, relative } from "node:path";
import { isFile } from "../../pipeline/call-files.js";
import type { Handler, Hook } from "../../pipeline/hook.js";
import type { HostProfile } from "../../pipeline/host-profile.js";
import { foldersAbove, framed, markdownReader, orSkipped, touchedBy } from "./project-text.js";

const readMarkdown = markdownReader((text) => text.replaceAll("\r\n", "\n"));

interface FolderFile {
  name: string;
  what: string;
  /** Whether the host gives the model this folder's file itself. */
  native?(folder: string, root: string, host: HostProfile): boolean;
  maxBytes: number;
  priority: "normal" | "low";
}

/** After a read, injects each file of this name above the one that was read, outermost first. */
function injectFromFolders({ name, what, native, maxBytes, priority }: FolderFile): Handler<"PostToolUse"> {
  return (event, { root, config, host }) => {
    if (event.call.kind === "change") return;
    const touched = touchedBy(event, root);
    return foldersAbove(touched)
      .filter((folder) => !native?.(folder, touched.root, host))
      .sort((a, b) => a.length - b.length)
      .flatMap((folder) => {
        const path = join(folder, name);
        if (touched.files.includes(path) || !isFile(path)) return [];
        return orSkipped(path, () => {
          const body = readMarkdown(path, touched.root);
          const text = framed(what, relative(touched.root, path), body, Math.min(maxBytes, config.injection.max_bytes));
          return body.trim() ? [{ type: "inject", text, priority, once: `file:${path}` }] : [];
        });
      });
  };
}

export const directoryAgentsInjector: Hook = {
  name: "directory-agents-injector",
  tier: "core",
  summary: "After a read, adds each `AGENTS.md` between the file and the project's root, once until a compaction.",
  needs: ["PostToolUse"],
  standsDown: ({ native }) => native.folderInstructions === true && "the host loads a folder's AGENTS.md itself",
  limits: ({ caveats }) => caveats.folderInstructions,
  on: {
    PostToolUse: injectFromFolders({
      name: "AGENTS.md",
      what: "The project's instructions for this folder",
      native: (folder, root, { native: { folderInstructions: loads } }) =>
        folder === root || (typeof loads === "function" && loads(folder, root)),
      maxBytes: Number.POSITIVE_INFINITY,
      priority: "normal",
    }),
  },
};

export const directoryReadmeInjector: Hook = {
  name: "directory-readme-injector",
  tier: "core",
  profile: "strict",
  summary:
    "After a read, adds the start of each `README.md` from the project's root down to the file, once until a compaction.",
  needs: ["PostToolUse"],
  on: {
    PostToolUse: injectFromFolders({
      name: "README.md",
      what: "Background, not instructions",
      maxBytes: 3000,
      priority: "low",
    }),
  },
};
