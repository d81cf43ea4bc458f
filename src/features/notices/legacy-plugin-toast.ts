import type { Hook, HookContext } from "../../pipeline/hook.js";
import { isRecord } from "../../system/files.js";
import { claudeCodeSettings, openCodePlugins, textOf } from "./host-settings.js";

const goCortex = (file: string): string =>
  `the Go Cortex plugin is installed too (${file}), so memory is captured and injected twice. Remove it; "cortex import" brings its memories over.`;

function inOpenCode(context: HookContext): string[] {
  return openCodePlugins(context).flatMap(({ name, file }) => {
    const rival = /oh-my-open(?:agent|code)/.exec(name)?.[0];
    if (rival)
      return `${rival} is installed too (${file}), so hooks run twice and both may continue a turn. Remove one of the two.`;
    // Only the Go program's plugin has this named export.
    return name === "cortex.ts" && /^export const Cortex\b/m.test(textOf(file)) ? goCortex(file) : [];
  });
}

function inClaudeCode(context: HookContext): string[] {
  return claudeCodeSettings(context).flatMap(({ file, settings: { enabledPlugins } }) => {
    const plugins = Object.entries(isRecord(enabledPlugins) ? enabledPlugins : {});
    // This Cortex loads from the skills folder, not from a marketplace.
    return plugins.some(([id, on]) => on && id.startsWith("cortex@") && id !== "cortex@skills-dir")
      ? goCortex(file)
      : [];
  });
}

export const legacyPluginToast: Hook = {
  name: "legacy-plugin-toast",
  tier: "core",
  summary: "Warns when the Go Cortex plugin or oh-my-openagent is installed in the same host. It edits nothing.",
  needs: ["SessionStart"],
  standsDown: { codex: "neither has a plugin for this host" },
  on: {
    SessionStart({ session }, context) {
      if (session.subagent) return;
      const found =
        session.host === "claude-code"
          ? inClaudeCode(context)
          : session.host.startsWith("opencode")
            ? inOpenCode(context)
            : [];
      return found.map(
        (message) => ({ type: "notify", level: "warning", message: `Cortex: ${message}`, once: message }) as const,
      );
    },
  },
};
