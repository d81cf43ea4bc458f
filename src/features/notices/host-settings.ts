// What else the user has installed in a host. Only ever read.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { HookContext } from "../../pipeline/hook.js";
import { parseJsonc, readUserFile } from "../../system/files.js";

type Place = Pick<HookContext, "env" | "paths" | "root">;

/** A file that cannot be read says nothing: reporting that is its host's job. */
export function textOf(file: string): string {
  try {
    return readUserFile(file) ?? "";
  } catch {
    return "";
  }
}

function settingsOf(file: string): Record<string, unknown> {
  try {
    return parseJsonc(textOf(file), file);
  } catch {
    return {};
  }
}

export function claudeCodeSettings({ env, paths, root }: Place): { file: string; settings: Record<string, unknown> }[] {
  return [
    join(env.CLAUDE_CONFIG_DIR || join(paths.userHome, ".claude"), "settings.json"),
    join(root, ".claude", "settings.json"),
    join(root, ".claude", "settings.local.json"),
  ].map((file) => ({ file, settings: settingsOf(file) }));
}

export const codexConfig = ({ env, paths }: Place): string =>
  textOf(join(env.CODEX_HOME || join(paths.userHome, ".codex"), "config.toml"));

/** Each with the config file that lists it, or with its own file. */
export function openCodePlugins({ env, paths, root }: Place): { name: string; file: string }[] {
  const folders = [env.OPENCODE_CONFIG_DIR || join(paths.xdgConfig, "opencode"), join(root, ".opencode")];
  const listed = [...folders, root]
    .flatMap((folder) => [join(folder, "opencode.json"), join(folder, "opencode.jsonc")])
    .flatMap((file) =>
      [settingsOf(file).plugin ?? []].flat().map((entry) => ({ name: String([entry].flat()[0]), file })),
    );
  const loose = folders
    .flatMap((folder) => [join(folder, "plugin"), join(folder, "plugins")])
    .filter(existsSync)
    .flatMap((folder) => readdirSync(folder).map((name) => ({ name, file: join(folder, name) })));
  return [...listed, ...loose.filter(({ name }) => /\.[jt]s$/.test(name))];
}
