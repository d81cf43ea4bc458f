import { z } from "zod";

/** A group of settings under one key. It may be left out, and then has its members' defaults. */
export const section = <Shape extends z.ZodRawShape>(shape: Shape) => z.object(shape).prefault({} as never);

const harmlessSettings = new WeakSet<z.ZodType>();

/** Lets a project's config set this key before `cortex trust`. Never for a scope, URL, token, path or guard. */
export function harmless<S extends z.ZodType>(setting: S): S {
  harmlessSettings.add(setting);
  return setting;
}

export function isHarmless(setting: z.ZodType): boolean {
  return harmlessSettings.has(setting);
}

const userSettings = new WeakSet<z.ZodType>();

/** No project's config may set this key, not even a trusted one. */
export function userOnly<S extends z.ZodType>(setting: S): S {
  userSettings.add(setting);
  return setting;
}

export function isUserOnly(setting: z.ZodType): boolean {
  return userSettings.has(setting);
}
