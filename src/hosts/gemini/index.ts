import { readdirSync } from "node:fs";
import { join } from "node:path";
import { attempt } from "../../system/errors.js";
import type { Host } from "../host.js";
import { geminiProfile } from "./profile.js";

export const gemini: Host = {
  name: geminiProfile.name,
  title: "Gemini CLI",
  command: "gemini",
  profiles: [geminiProfile],
  adapters: async () => [(await import("./adapter.js")).geminiAdapter],
  setup: async () => (await import("./setup.js")).geminiSetup,
  transcripts: {
    // Beside each project's chats lie logs, checkpoints and the output of tools.
    places: ({ home }) =>
      (attempt(() => readdirSync(join(home, "tmp"))) ?? []).map((project) => join(home, "tmp", project, "chats")),
    importers: async () => [(await import("./transcripts.js")).geminiImporter],
  },
  readsSharedSkills: true,
};
