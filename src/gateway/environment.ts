// Which of the caller's variables a server, or the command that makes its headers, gets.

import { SETTINGS } from "../config/schema.js";
import type { Environment } from "../system/environment.js";
import { NETWORK_VARIABLES } from "../system/network.js";

const BASIC = new RegExp(
  "^(HOME|USER|LOGNAME|PATH|SHELL|TERM|TMPDIR|TZ|LANG|LC_(ALL|CTYPE)|" +
    "SYSTEM(ROOT|DRIVE)|WINDIR|COMSPEC|PATHEXT|TE?MP|USER(PROFILE|NAME)|HOME(DRIVE|PATH)|(LOCAL)?APPDATA|" +
    "PROGRAM(FILES|DATA)|PROCESSOR_ARCHITECTURE)$",
  "i",
);
const CREDENTIAL = /TOKEN|SECRET|KEY|AUTH|PASSWORD|CREDENTIAL/i;

/** What ties a program to the user's session and accounts, for a host that passes on only what it is told to. */
export const SESSION_VARIABLES = [
  ...["SSH_AUTH_SOCK", "AWS_PROFILE", "AWS_REGION", "AWS_DEFAULT_REGION", "KUBECONFIG", "DOCKER_HOST"],
  ...["GOOGLE_APPLICATION_CREDENTIALS", "KRB5CCNAME", "DISPLAY", "XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS"],
];

export const isBasic = (name: string): boolean => BASIC.test(name);

/** An address may hold a password. Other products' variables begin with `CORTEX_` too, so only settings count. */
const isCortexSecret = (name: string): boolean =>
  /_(TOKEN|KEY|SECRET|PASSWORD|URL)$/.test(name) && SETTINGS.some(({ variable }) => variable === name);

function only(env: Environment, keeps: (name: string) => boolean): Record<string, string> {
  const kept = Object.entries(env).filter(([name, value]) => value !== undefined && keeps(name));
  return Object.fromEntries(kept) as Record<string, string>;
}

export const minimalEnvironment = (env: Environment): Record<string, string> =>
  only(env, (name) => isBasic(name) || NETWORK_VARIABLES.includes(name));

/** For what the user configured themselves. */
export const userEnvironment = (env: Environment): Record<string, string> => only(env, (name) => !isCortexSecret(name));

/** For a command from a project or a skill: no credential but those that it names, which the user could review. */
export const reviewedEnvironment = (env: Environment, named: readonly string[]): Record<string, string> =>
  only(env, (name) => named.includes(name) || !(CREDENTIAL.test(name) || isCortexSecret(name)));
