// Qwen Code began as a fork of Gemini CLI. This folder holds what the two still do alike; here, to a prompt's text.
import { withoutWrapped } from "../../importers/transcripts/entries.js";
import type { Effect } from "../../pipeline/effects.js";
import { fieldsOf, listOf, stringOf } from "../payloads/tool-input.js";

const WRAPPERS = ["hook_context", "session_context", "system-reminder", "qwen:user-prompt-submit-context"];
const ATTACHMENTS = "\n--- Content from referenced files ---";

/** What the user typed: without the text of hooks and of the host, and without the files that `@name` attached. */
export const typedPart = (prompt: string): string => withoutWrapped(prompt.split(ATTACHMENTS, 1)[0] ?? "", WRAPPERS);

/** The texts of a message, which is a string, one part or a list of parts. The model's thoughts are left out. */
export function textsOf(content: unknown): string[] {
  if (typeof content === "string") return [content];
  const parts = Array.isArray(content) ? listOf(content) : [fieldsOf(content)];
  return parts.flatMap(({ text, thought }) => (thought ? [] : (stringOf(text) ?? [])));
}

/** The same as `typedPart` for a recorded message, where each addition is a part of its own. */
export const typedIn = (content: unknown): string =>
  typedPart(
    textsOf(content)
      .filter((text) => withoutWrapped(text, WRAPPERS) !== "")
      .join(""),
  );

/**
 * Both hosts write each `<` of a hook's text as `&lt;`, and leave `&` alone. A closing tag in stored text, which Cortex
 * has defused in just that way, would then be the same as the one that ends its frame.
 */
export const escapedForHost = (effects: readonly Effect[]): Effect[] =>
  effects.map((effect) =>
    effect.type === "inject" ? { ...effect, text: effect.text.replaceAll("&lt;", "&amp;lt;") } : effect,
  );
