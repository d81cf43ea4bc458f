import { join } from "node:path";
import type { Host } from "../host.js";
import { expandHome, piProfile } from "./profile.js";

export const pi: Host = {
  name: piProfile.name,
  title: "pi",
  command: "pi",
  profiles: [piProfile],
  adapters: async () => [(await import("./adapter.js")).piAdapter],
  setup: async () => (await import("./setup.js")).piSetup,
  transcripts: {
    places: ({ home, env, paths }) => [
      join(home, "sessions"),
      ...(env.PI_CODING_AGENT_SESSION_DIR ? [expandHome(env.PI_CODING_AGENT_SESSION_DIR, paths)] : []),
    ],
    importers: async () => [(await import("./transcripts.js")).piImporter],
  },
  readsSharedSkills: true,
};
