import type { Host } from "../host.js";
import { openClawProfile } from "./profile.js";

export const openClaw: Host = {
  name: openClawProfile.name,
  title: "OpenClaw",
  command: "openclaw",
  profiles: [openClawProfile],
  adapters: async () => [(await import("./adapter.js")).openClawAdapter],
  setup: async () => (await import("./setup.js")).openClawSetup,
  readsSharedSkills: true,
};
