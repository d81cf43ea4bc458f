import type { LoadedConfig } from "./load.js";

/** What may be written to disk about a conversation. Everything that stores its text asks this, never the settings. */
export interface CapturePolicy {
  /** What the user typed. */
  prompts: boolean;
  /** What the agent or a sub-agent answered. */
  replies: boolean;
  /** Commands and edits as sources, and the tool calls in traces. */
  actions: boolean;
  /** What the work needs in order to go on: session state, checkpoints, proposals, and the file behind a shortened output. */
  work: boolean;
}

/** For a conversation that has no scope, where no purge could find its text, or that must not be remembered. */
export const KEEP_NOTHING: CapturePolicy = { prompts: false, replies: false, actions: false, work: false };

export function capturePolicy({ config, untrustedDisabledHooks }: LoadedConfig): CapturePolicy {
  // A project needs no trust to ask that less be kept.
  const on = !config.disabled_hooks.includes("memory-capture") && !untrustedDisabledHooks.includes("memory-capture");
  const { prompts, replies, actions = prompts || replies } = config.capture;
  return { prompts: on && prompts, replies: on && replies, actions: on && actions, work: true };
}
