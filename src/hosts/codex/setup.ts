import type { HostSetup } from "../host.js";

export const codexSetup: HostSetup = {
  name: "codex",
  detect: () => false,
  install: () => ({ edits: [], notes: [] }),
  remove: () => ({ edits: [], notes: [] }),
  check: () => [],
};
