// Codex and its editor plugins put their own text in the user's role. Only newer versions label it.

const HOST_WRITTEN = new RegExp(
  `^\\s*(?:${[
    "</?(?:environment_context|user_instructions|hook_prompt|turn_aborted|user_shell_command|user_action|subagent_notification|skill|image)[ >]",
    // Tags that versions add one after another. A user's own tags, such as <task>, have other names.
    String.raw`<(?:recommended_plugins|heartbeat|app-context|collaboration_mode|model_switch|personality_spec|goal_context|workspace_roots|permission_profile|codex_\w+|realtime_\w+|(?:apps|plugins|skills|permissions)[_ ]instructions)[ >]`,
    String.raw`# AGENTS\.md instructions|Another language model started to solve`,
    "The following is the Codex agent history|Warning: apply_patch was requested via|Warning: The maximum number of unified exec",
  ].join("|")})`,
);
const EDITOR_CONTEXT =
  /^\s*# (?:Context from my IDE setup|Files mentioned by the user|Selected text|Diff comments|In app browser|Review findings):/;
const REQUEST = /^##? My request(?: for Codex)?:/m;

/** An editor lists its open files and selection first, and the user's words last. */
export function withoutEditorContext(prompt: string): string {
  if (!EDITOR_CONTEXT.test(prompt)) return prompt;
  const [, ...rest] = prompt.split(REQUEST);
  return rest.at(-1)?.trim() ?? "";
}

/** What the user typed of one block of a message. */
export const typedPart = (block: string): string => (HOST_WRITTEN.test(block) ? "" : withoutEditorContext(block));
