import { readdirSync } from "node:fs";
import { join } from "node:path";
import { attempt } from "../../system/errors.js";
import type { Host } from "../host.js";
import { qwenProfile } from "./profile.js";

export const qwen: Host = {
  name: qwenProfile.name,
  title: "Qwen Code",
  command: "qwen",
  profiles: [qwenProfile],
  adapters: async () => [(await import("./adapter.js")).qwenAdapter],
  setup: async () => (await import("./setup.js")).qwenSetup,
  transcripts: {
    places({ home, env }) {
      const projects = join(env.QWEN_RUNTIME_DIR || home, "projects");
      return (attempt(() => readdirSync(projects)) ?? []).flatMap((project) =>
        ["chats", "subagents"].map((kind) => join(projects, project, kind)),
      );
    },
    importers: async () => [(await import("./transcripts.js")).qwenImporter],
  },
  readsSharedSkills: true,
};
