// Hashline as MCP tools. A host's sandbox and file permissions do not see inside those, so they set their own bounds.

import { isAbsolute, relative, resolve, sep } from "node:path";
import type { z } from "zod";
import type { HostFiles } from "../../config/host-folders.js";
import type { Restriction } from "../../config/host-permissions.js";
import { Anchors } from "../../edit/anchors.js";
import { parseDocument, readText } from "../../edit/document.js";
import { CortexError } from "../../system/errors.js";
import { contains, realPath } from "../../system/real-path.js";
import { applyEdit, type hashlineInput } from "./tool.js";

/** What these hold is run, or decides what an agent may do, so hosts ask before an edit there. */
const SETTINGS = /^(\.git|\.husky|\.vscode|\.idea|\.agents|\.cortex.*)$/i;
const SECRETS = /^\.env(\.(?!example$|sample$|template$).+)?$/i;
const MAX_READ_CHARS = 40_000;
const MAX_LINE_CHARS = 2000;

export interface Bounds {
  root: string;
  hosts: readonly HostFiles[];
  /** What the host's own settings say of a file. */
  restriction?(access: "read" | "edit", path: string): Restriction | undefined;
}

function admit({ root, hosts, restriction }: Bounds, access: "read" | "edit", given: string): string {
  // The hooks would resolve a relative path from the host's current folder, which this process does not know.
  if (!isAbsolute(given)) throw new CortexError("validation", `${given} must be an absolute path`);
  const path = resolve(given);
  const [realRoot, real] = [realPath(root), realPath(path)];
  // Deleting or moving a link changes the folder that holds the link.
  if (!contains(realRoot, real) || !contains(realRoot, realPath(resolve(path, "..")))) {
    throw new CortexError("forbidden", `${given} is outside the project ${root}; use the host's own tools for it`);
  }
  const names = [...relative(realRoot, real).split(sep), ...relative(root, path).split(sep)];
  const refused = [SETTINGS, SECRETS, ...hosts.map(({ folders }) => folders.settings)];
  if (names.some((name) => refused.some((pattern) => pattern.test(name)))) {
    throw new CortexError("forbidden", `${given} holds settings or secrets; use the host's own tools for it`);
  }
  const rule = restriction?.(access, path) ?? restriction?.(access, real);
  if (rule)
    throw new CortexError("forbidden", `${given} is restricted by ${rule.source}; use the host's own tools for it`);
  return path;
}

export function readInProject(bounds: Bounds, input: { filePath: string; offset: number; limit: number }): string {
  const { filePath, offset, limit } = input;
  const text = readText(admit(bounds, "read", filePath));
  if (text === undefined) throw new CortexError("not_found", `${filePath} does not exist`);
  const anchors = new Anchors(parseDocument(text).lines);
  const total = anchors.lines.length;
  let shown = "";
  let line = offset;
  for (; line <= total && line < offset + limit && shown.length < MAX_READ_CHARS; line++) {
    const whole = anchors.lines[line - 1] ?? "";
    shown +=
      whole.length > MAX_LINE_CHARS ? `${line}: ${whole.slice(0, MAX_LINE_CHARS)} …[cut]\n` : `${anchors.show(line)}\n`;
  }
  return `${shown}(${total} lines${line <= total ? `; go on with offset ${line}` : ""})`;
}

export function editInProject(bounds: Bounds, input: z.output<typeof hashlineInput>): string {
  for (const path of [input.filePath, input.rename]) if (path) admit(bounds, "edit", path);
  return applyEdit(input, bounds.root);
}
