// The `read`, `write` and `edit` tools of pi, which OpenClaw embeds. Some arguments are accepted under two names.
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { ToolAction } from "../../pipeline/events.js";
import { attempt } from "../../system/errors.js";
import { type Fields, listOf, numberOf, stringOf } from "./tool-input.js";

const text = (value: unknown): string => stringOf(value) ?? "";

/** These tools expand `~`, and take a `file:` URL. */
export function typedPath(value: unknown, cwd: string, home: string): string {
  const path = text(value).replace(/^~(?=\/|$)/, () => home);
  return resolve(cwd, (path.startsWith("file://") && attempt(() => fileURLToPath(path))) || path);
}

/** An edit's replacements come as a list, or as one pair beside the path. */
function editsOf(args: Fields): { before: string; after: string }[] {
  const edits = [...listOf(args.edits), args].map((edit) => ({
    before: text(edit.oldText ?? edit.old_string),
    after: text(edit.newText ?? edit.new_string),
  }));
  // An unreadable edit still counts as one, or the guards would take the call for a mere move.
  const given = edits.filter(({ before }) => before !== "");
  return given.length > 0 ? given : edits.slice(0, 1);
}

/** `undefined` for any other tool. */
export function fileToolAction(name: string, args: Fields, pathOf: (value: unknown) => string): ToolAction | undefined {
  const path = pathOf(args.path ?? args.file_path);
  switch (name) {
    case "read":
      return { kind: "read", path, offset: numberOf(args.offset), limit: numberOf(args.limit) };
    case "write":
      return { kind: "change", changes: [{ path, op: "write", edits: [{ before: "", after: text(args.content) }] }] };
    case "edit":
      return { kind: "change", changes: [{ path, op: "modify", edits: editsOf(args) }] };
    default:
      return undefined;
  }
}
