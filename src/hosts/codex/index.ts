import { join } from "node:path";
import type { Host } from "../host.js";
import { codexProfile } from "./profile.js";

export const codex: Host = {
  name: codexProfile.name,
  title: "Codex",
  command: "codex",
  profiles: [codexProfile],
  adapters: async () => [(await import("./adapter.js")).codexAdapter],
  setup: async () => (await import("./setup.js")).codexSetup,
  transcripts: {
    places: ({ home }) => [join(home, "sessions"), join(home, "archived_sessions")],
    importers: async () => [(await import("./transcripts.js")).codexImporter],
  },
  readsSharedSkills: true,
  // Codex skips a hook whose template names an absent field, so only the calling thread shows a sub-agent.
  // The `cwd` of a tool event is the call's own folder; the session's is the one where this process was started.
  relayed: (input, { threadId }) => ({
    ...input,
    agent_id: threadId === input.session_id ? undefined : threadId,
    session_cwd: process.cwd(),
  }),
};
