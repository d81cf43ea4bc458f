import { join } from "node:path";
import type { Host } from "../host.js";
import { copilotProfile } from "./profile.js";

export const copilot: Host = {
  name: copilotProfile.name,
  title: "Copilot CLI",
  command: "copilot",
  profiles: [copilotProfile],
  adapters: async () => [(await import("./adapter.js")).copilotAdapter],
  setup: async () => (await import("./setup.js")).copilotSetup,
  transcripts: {
    places: ({ home }) => [join(home, "session-state")],
    importers: async () => [(await import("./transcripts.js")).copilotImporter],
  },
  readsSharedSkills: true,
  isSenderOf: ({ timestamp, transcript_path: path = "events.jsonl" }) =>
    timestamp !== undefined && /(^|[\\/])events\.jsonl$/.test(String(path)),
};
