import { existsSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import type { Place } from "../config/host-folders.js";
import type { HostProfile } from "../pipeline/host-profile.js";
import type { Host } from "./host.js";

const ENDINGS = process.platform === "win32" ? [".exe", ".cmd"] : [""];

type Machine = Omit<Place, "root">;

export const homeOf = (profile: HostProfile, { env, paths }: Machine): string =>
  resolve(profile.folders.user(env, paths).home);

/** A host that has never run has no folder yet, so its command on the PATH counts too. */
export const isInstalled = (host: Host, machine: Machine): boolean =>
  existsSync(homeOf(host.profiles[0], machine)) ||
  (machine.env.PATH ?? machine.env.Path ?? "")
    .split(delimiter)
    .some((bin) => bin && ENDINGS.some((ending) => existsSync(join(bin, host.command + ending))));

/** Where a skill should be written for the host: in the project at `root`, or without one for the user. */
export function skillFolder(host: Host, root: string | undefined, { env, paths }: Machine): string {
  const { folders } = host.profiles[0];
  const [own] = (root ? folders.project : folders.user(env, paths)).skills ?? [];
  return resolve(root ?? paths.userHome, own && !host.readsSharedSkills ? own : join(".agents", "skills"));
}
