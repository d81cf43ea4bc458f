import { notice } from "../../pipeline/effects.js";
import type { Hook } from "../../pipeline/hook.js";

const warning = ({ name, file }: { name: string; file: string }): string =>
  name === "cortex"
    ? `the Go Cortex plugin is installed too (${file}), so memory is captured and injected twice. Remove it; "cortex import" brings its memories over.`
    : `${name} is installed too (${file}), so hooks run twice and both may continue a turn. Remove one of the two.`;

export const legacyPluginToast: Hook = {
  name: "legacy-plugin-toast",
  tier: "core",
  summary: "Warns when the Go Cortex plugin or oh-my-openagent is installed in the same host. It edits nothing.",
  needs: ["SessionStart"],
  standsDown: ({ installed }) => !installed.rivals && "neither has a plugin for this host",
  on: {
    SessionStart({ session }, context) {
      if (session.subagent) return;
      const rivals = context.host.installed.rivals?.(context) ?? [];
      return rivals.map(warning).map((text) => notice(text, "warning", text));
    },
  },
};
