// OpenClaw's tools, by what they do. Hooks run before it checks the arguments.
import type { ToolAction } from "../../pipeline/events.js";
import { parsePatch } from "../../pipeline/patch.js";
import { fileToolAction, typedPath } from "../payloads/file-tools.js";
import { type Fields, stringOf } from "../payloads/tool-input.js";

const text = (value: unknown): string => stringOf(value) ?? "";

export function actionOf(name: string, args: Fields, cwd: string, home: string): ToolAction {
  const pathOf = (value: unknown): string => typedPath(text(value).replace(/^@/, ""), cwd, home);
  switch (name) {
    case "apply_patch":
      return { kind: "change", changes: parsePatch(text(args.input), cwd) };
    case "exec":
      return { kind: "shell", command: text(args.command), cwd: args.workdir ? pathOf(args.workdir) : undefined };
    case "web_fetch":
      return { kind: "fetch", url: text(args.url) };
    default:
      return fileToolAction(name, args, pathOf) ?? { kind: "other" };
  }
}
