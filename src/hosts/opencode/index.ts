import { join, resolve } from "node:path";
import type { Host } from "../host.js";
import { openCode2Profile, openCodeProfile } from "./profile.js";

export const openCode: Host = {
  name: openCodeProfile.name,
  title: "OpenCode",
  command: "opencode",
  profiles: [openCodeProfile, openCode2Profile],
  adapters: () => import("./adapter.js").then((module) => [module.openCodeAdapter, module.openCode2Adapter]),
  setup: async () => (await import("./setup.js")).openCodeSetup,
  transcripts: {
    places({ env, paths }) {
      const data = join(env.XDG_DATA_HOME || join(paths.userHome, ".local/share"), "opencode");
      // OpenCode takes a relative `OPENCODE_DB` from its data folder.
      const databases = new Set([resolve(data, env.OPENCODE_DB || "opencode.db"), resolve(data, "opencode.db")]);
      return [...databases, join(data, "storage/session")];
    },
    importers: () =>
      import("./transcripts.js").then((module) => [module.openCodeImporter, module.openCodeFilesImporter]),
  },
  readsSharedSkills: false,
};
