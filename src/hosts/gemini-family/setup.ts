// Both hosts keep their hooks and MCP servers in the user's `settings.json`, in the same shapes.
import { join } from "node:path";
import type { Place } from "../../config/host-folders.js";
import type { HostProfile } from "../../pipeline/host-profile.js";
import { findCheckout } from "../../scope/checkout.js";
import { type Finding, fail } from "../../system/finding.js";
import { homeOf } from "../folders.js";
import { type HookScript, hookCommand, serverCommand, shellWord } from "../hook-protocol/command.js";
import type { SetupContext } from "../setup/context.js";
import type { Setting } from "../setup/draft.js";

export const FOLDER = "cortex";
export const SETTINGS_FILE = "settings.json";
/** What the host shows while a hook runs, and lists under /hooks. */
export const HOOK_NAME = "cortex";

export interface HookEntry {
  event: string;
  script: HookScript;
  seconds: number;
  matcher?: string;
  end?: "end";
}

const scriptsOf = (profile: HostProfile, context: SetupContext): string =>
  join(homeOf(profile, context), FOLDER, "scripts");

/** `perSecond` is how many of the units in which the host counts a time limit make a second. */
export function hookSettings(
  profile: HostProfile,
  context: SetupContext,
  entries: readonly HookEntry[],
  perSecond: number,
): Setting[] {
  const scripts = scriptsOf(profile, context);
  return entries.map(({ event, script, seconds, matcher, end }) => {
    const { command, timeout, item } = hookCommand(context, scripts, script, seconds, end);
    // Qwen Code refuses the prompt or the call when a hook exits with 2, as a script does that lacks its other half.
    // Gemini CLI does so for most codes, if the hook printed anything, such as the shell's "not found".
    const guarded = `[ -r ${shellWord(`${scripts}/forward`)} ] || exit 0; ${command} 2>/dev/null`;
    const hook = {
      type: "command",
      name: HOOK_NAME,
      command: context.platform === "win32" ? command : guarded,
      // Qwen Code would otherwise take Git Bash, or cmd with the path's quotes escaped in a way that cmd cannot read.
      ...(context.platform === "win32" && profile.name === "qwen" && { shell: "powershell" }),
      timeout: timeout * perSecond,
    };
    return { file: SETTINGS_FILE, path: ["hooks", event], item, value: { ...(matcher && { matcher }), hooks: [hook] } };
  });
}

export const serverSetting = (path: string[], value: unknown): Setting => ({
  file: SETTINGS_FILE,
  path: ["mcpServers", "cortex", ...path],
  value,
});

export const serverSettings = (profile: HostProfile, context: SetupContext): Setting[] =>
  Object.entries(serverCommand(context, scriptsOf(profile, context))).map(([key, value]) =>
    serverSetting([key], value),
  );

/** The project in which doctor runs. */
export const placeOf = ({ env, paths }: SetupContext): Place => ({
  env,
  paths,
  root: findCheckout(process.cwd()).root,
  directory: process.cwd(),
});

/** `hooksOff` names the setting, and its file, that turns the hooks off. */
export function switchedOff(profile: HostProfile, place: Place, hooksOff: string | undefined): Finding[] {
  const serverOff = profile.permissions?.(place).server?.("cortex", undefined)?.source;
  const fix = "change that setting, or ask whoever manages the file";
  return [
    hooksOff ? fail(profile.name, `${hooksOff} turns Cortex's hooks off`, fix) : [],
    serverOff ? fail(profile.name, `${serverOff} turns Cortex's MCP server off`, fix) : [],
  ].flat();
}
