// The scopes that other clones of a checkout's repository have, where its own remote is written differently.
// They are only offered: a changed id would orphan what is stored, and an alias may as well lead to a mirror or a bastion.
import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { LRUCache } from "lru-cache";
import { fileStamp } from "../system/files.js";
import type { Checkout } from "./checkout.js";
import { askGit } from "./git.js";
import { scopeFromRemote } from "./remote.js";

export interface OtherName {
  scope_id: string;
  /** Whether it is the `upstream` of a fork, and so another repository. */
  upstream: boolean;
}

const SSH_REMOTE = /^(?:(?:git\+)?ssh(?:\+git)?:\/\/(?:[^/]*@)?([^/:]+)|(?!\w+:\/\/)(?:[^/]*@)?([^/:]+):)/i;
/** How GitHub, GitLab and Bitbucket serve SSH on port 443. */
const SSH_DOOR = /^(?:alt)?ssh\.(?=.+\.)/;

/** The host behind an alias in the user's SSH settings. `ssh -G` connects to nothing. */
async function realHost(alias: string): Promise<string> {
  const config = join(homedir(), ".ssh", "config");
  if (!existsSync(config) || !/^\w[\w.-]*$/.test(alias)) return alias;
  const options = { cwd: "/", timeout: 800, windowsHide: true };
  const said = await promisify(execFile)("ssh", ["-F", config, "-G", alias], options).catch(() => undefined);
  return /^hostname (\S+)/m.exec(said?.stdout ?? "")?.[1] ?? alias;
}

/** The scope of the same repository when cloned over HTTPS, which knows neither the alias nor SSH's port. */
async function plainScope(url: string): Promise<string | null> {
  const id = scopeFromRemote(url);
  const alias = SSH_REMOTE.exec(url)?.slice(1).find(Boolean);
  if (!id?.includes("/") || !alias) return id;
  const host = (await realHost(alias)).toLowerCase().replace(SSH_DOOR, "");
  return `git:${host}${id.slice(id.indexOf("/"))}`;
}

async function find(root: string): Promise<OtherName[] | undefined> {
  // Here git has applied `insteadOf`.
  const listed = await askGit(root, ["remote", "-v"]);
  if (listed === undefined) return undefined;
  const urls = new Map([...listed.matchAll(/^(\S+)\t(.+) \(fetch\)/gm)].map(([, name, url = ""]) => [name, url]));
  const names: OtherName[] = [];
  for (const [name, url] of urls) {
    const isOwn = name === "origin" || urls.size === 1;
    const scope_id = isOwn || name === "upstream" ? await plainScope(url) : null;
    if (scope_id) names.push({ scope_id, upstream: !isOwn });
  }
  return names;
}

// The user's own git and SSH settings are not in the key, so entries expire.
const known = new LRUCache<string, OtherName[]>({ max: 256, ttl: 5 * 60_000 });

/** May include the checkout's own scope. */
export async function otherNames({ root, git }: Checkout): Promise<OtherName[]> {
  if (!git) return [];
  const key = `${git.configFile} ${fileStamp(git.configFile)}`;
  const names = known.get(key) ?? (await find(root));
  if (names) known.set(key, names, { noUpdateTTL: true });
  return names ?? [];
}
