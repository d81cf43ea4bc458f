// Setup for a host that runs command hooks: the shared scripts and the receipt go into one folder of Cortex's own.

import { readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { PACKAGE_ROOT } from "../../config/package.js";
import type { HostProfile } from "../../pipeline/host-profile.js";
import { homeOf } from "../folders.js";
import type { HostSetup } from "../setup/host-setup.js";
import { shellWord } from "./command.js";
import { windowsFiles } from "./windows-files.js";

const SCRIPTS = join(PACKAGE_ROOT, "plugins", "claude-code", "scripts");

interface ScriptedSetup extends Pick<HostSetup, "files" | "formatOf" | "settings" | "todos"> {
  profile: HostProfile;
  /** Cortex's folder below the host's. */
  folder: string;
  notes: string[];
  obstacles: HostSetup["doctor"]["obstacles"];
}

export function withHookScripts({ profile, folder, obstacles, ...setup }: ScriptedSetup): HostSetup {
  return {
    ...setup,
    name: profile.name,
    home: (context) => homeOf(profile, context),
    receipt: `${folder}/cortex-setup.json`,
    files(context) {
      if (context.platform === "win32") {
        const own = Object.entries(windowsFiles(profile.name, context));
        return {
          ...Object.fromEntries(own.map(([name, text]) => [`${folder}/scripts/${name}`, text])),
          ...setup.files(context),
        };
      }
      const scripts = readdirSync(SCRIPTS).map((name) => [
        `${folder}/scripts/${name}`,
        readFileSync(join(SCRIPTS, name), "utf8"),
      ]);
      const packageRoot = resolve(context.entry, "../../..");
      const installation = [
        `host=${profile.name}`,
        `node=${shellWord(context.node)}`,
        `package=${shellWord(packageRoot)}`,
        `on_failure=${context.config.guards.on_failure}\n`,
      ].join("\n");
      return {
        ...Object.fromEntries(scripts),
        [`${folder}/scripts/installation`]: installation,
        ...setup.files(context),
      };
    },
    notes: ({ env }) => [
      ...setup.notes,
      ...(env.CORTEX_HOME ? ["CORTEX_HOME is set: start the host with the same value."] : []),
    ],
    doctor: { parts: "hooks and MCP server", outdated: "warn", obstacles },
  };
}
