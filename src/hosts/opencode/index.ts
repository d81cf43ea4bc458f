import { join } from "node:path";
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
      return [join(data, "opencode.db"), join(data, "storage/session")];
    },
    importers: () =>
      import("./transcripts.js").then((module) => [module.openCodeImporter, module.openCodeFilesImporter]),
  },
  readsSharedSkills: false,
};
