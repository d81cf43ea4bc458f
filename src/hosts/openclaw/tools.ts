// OpenClaw's tools, by what they do. Hooks run before it checks the arguments, and it accepts some under two names.
import { resolve } from "node:path";
import type { ToolAction } from "../../pipeline/events.js";
import { parsePatch } from "../../pipeline/patch.js";
import { type Fields, listOf, numberOf, stringOf } from "../payloads/tool-input.js";

const text = (value: unknown): string => stringOf(value) ?? "";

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

export function actionOf(name: string, args: Fields, cwd: string, home: string): ToolAction {
  const pathOf = (value: unknown): string =>
    resolve(
      cwd,
      text(value).replace(/^@?(~(?=\/|$))?/, (_all, tilde) => (tilde ? home : "")),
    );
  const path = pathOf(args.path ?? args.file_path);
  switch (name) {
    case "read":
      return { kind: "read", path, offset: numberOf(args.offset), limit: numberOf(args.limit) };
    case "write":
      return { kind: "change", changes: [{ path, op: "write", edits: [{ before: "", after: text(args.content) }] }] };
    case "edit":
      return { kind: "change", changes: [{ path, op: "modify", edits: editsOf(args) }] };
    case "apply_patch":
      return { kind: "change", changes: parsePatch(text(args.input), cwd) };
    case "exec":
      return { kind: "shell", command: text(args.command), cwd: args.workdir ? pathOf(args.workdir) : undefined };
    case "web_fetch":
      return { kind: "fetch", url: text(args.url) };
    default:
      return { kind: "other" };
  }
}
