import type { Finding } from "../../system/finding.js";
import type { SetupContext } from "./context.js";
import type { Draft, Setting, SettingsFormat } from "./draft.js";
import type { Receipt } from "./receipt.js";

/**
 * What `cortex setup` puts into a host: whole files, and settings in the user's files. Upgrades, `--remove` and doctor
 * follow from these two lists. Every function only reads, and may throw to refuse; nothing has been written by then.
 */
export interface HostSetup {
  /** As typed after `cortex setup`. */
  name: string;
  /** The host's own folder. Every other path here is relative to it. */
  home(context: SetupContext): string;
  /** The receipt's file. Without one it is kept in Cortex's state folder, and only if `recognise` would not do. */
  receipt?: string;
  /** Cortex's own files, by path. */
  files(context: SetupContext): Record<string, string>;
  /** Whether another program's file at one of those paths is replaced until `--remove`. By default setup refuses. */
  replacesFiles?: boolean;
  formatOf(settingsFile: string): SettingsFormat;
  settings(context: SetupContext, draft: Draft): Setting[];
  /** Turns on the host's todo tools, unless the user declines. */
  todos?: Setting;
  /** What the user should know or do next. */
  notes(context: SetupContext, draft: Draft): string[];
  /** For an installation that has no receipt: what the files themselves show of it, if it is there. */
  recognise?(context: SetupContext, draft: Draft): Partial<Receipt> | undefined;
  doctor: {
    /** What is installed, in the plural, such as "hooks and MCP server". */
    parts: string;
    /** How grave it is when a file differs from what setup would write now. */
    outdated: "warn" | "fail";
    /** The user's own settings that keep a complete installation from working. */
    obstacles(context: SetupContext, draft: Draft): Finding[];
  };
}

export const jsonFile = (value: object): string => `${JSON.stringify(value, null, 2)}\n`;
