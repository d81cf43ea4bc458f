import type { HostSetup } from "../host.js";

export const openCodeSetup: HostSetup = {
  name: "opencode",
  detect: () => false,
  install: () => ({ edits: [], notes: [] }),
  remove: () => ({ edits: [], notes: [] }),
  check: () => [],
};
