import { join } from "node:path";
import { fromStringTemplate } from "../hook-protocol/relay.js";
import type { Host } from "../host.js";
import { claudeCodeProfile } from "./profile.js";

export const claudeCode: Host = {
  name: claudeCodeProfile.name,
  title: "Claude Code",
  command: "claude",
  profiles: [claudeCodeProfile],
  adapters: async () => [(await import("./adapter.js")).claudeCodeAdapter],
  setup: async () => (await import("./setup.js")).claudeCodeSetup,
  transcripts: {
    places: ({ home }) => [join(home, "projects")],
    importers: async () => [(await import("./transcripts.js")).claudeCodeImporter],
  },
  readsSharedSkills: false,
  relayed: fromStringTemplate,
};
