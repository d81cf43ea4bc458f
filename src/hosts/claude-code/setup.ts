import type { HostSetup } from "../host.js";

export const claudeCodeSetup: HostSetup = {
  name: "claude-code",
  detect: () => false,
  install: () => ({ edits: [], notes: [] }),
  remove: () => ({ edits: [], notes: [] }),
  check: () => [],
};
