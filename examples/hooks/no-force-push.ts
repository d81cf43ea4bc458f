import type { UserHook } from "cortex-context/hooks";

export default {
  summary: "Refuses a forced push.",
  guard: true,
  order: 20,
  on: {
    PreToolUse({ call }) {
      if (call.kind === "shell" && /\bgit\s+push\b.*\s(--force|-f)(\s|$)/.test(call.command)) {
        return { type: "block", reason: "Forced pushes are not allowed here. Use --force-with-lease." };
      }
    },
  },
} satisfies UserHook;
