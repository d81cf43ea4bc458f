// What `cortex mcp oauth` does, apart from the flow itself.
import { CortexError } from "../../system/errors.js";
import { unknownName } from "../../system/validate.js";
import { launchOf, readCatalog, type Server, type Viewpoint } from "../catalog.js";
import { parseDefinition, type RemoteLaunch, type RemoteServer } from "../definition.js";
import { maskWord } from "../mask.js";
import { hasExpired, resourceOf, TokenStore } from "./tokens.js";

export interface LoginStatus {
  name: string;
  url: string;
  /** An expired token that can be refreshed still counts as logged in. */
  state: "logged-in" | "expired" | "logged-out";
  scope?: string;
  expires_at?: string;
  /** The file that holds the token. */
  file?: string;
}

const isRemote = ({ definition }: Server): boolean => definition !== undefined && definition.type !== "stdio";

const lastAddress = ({ env }: Viewpoint, name: string): string | undefined =>
  Object.entries(new TokenStore(env).accounts()).find(([, account]) => account.name === name)?.[0];

/**
 * The server that a command means: by `url`, else by its name in the catalog, else by its name at an earlier login.
 * A configured server's client and headers are used only with its own address.
 */
export function findRemote(viewpoint: Viewpoint, name: string, url?: string): RemoteLaunch {
  const { servers } = readCatalog(viewpoint);
  const named = servers.find((server) => server.id === name);
  if (named && url === undefined) {
    const launch = launchOf(named, viewpoint);
    if (launch.type === "stdio") throw new CortexError("validation", `"${name}" is a local server and has no login`);
    return launch;
  }
  const address = url ?? lastAddress(viewpoint, name);
  if (address === undefined) {
    const known = servers.filter(isRemote).map(({ id }) => id);
    throw new CortexError("not_found", `${unknownName("server", name, known)} For a new one, give --server-url.`);
  }
  if (!/^https?:\/\//.test(address) || !URL.canParse(address)) {
    throw new CortexError("validation", "--server-url must be an http or https address");
  }
  const configured =
    named && !named.withheld && isRemote(named) ? (launchOf(named, viewpoint) as RemoteLaunch) : undefined;
  if (configured && resourceOf(configured.url) === resourceOf(address)) return configured;
  return { ...(parseDefinition({ url: address }) as RemoteServer), secrets: [] };
}

/** The address that a server's tokens are filed under. Works even if the server is now disabled or lacks a variable. */
export function addressOf(viewpoint: Viewpoint, name: string, url?: string): string {
  try {
    const configured = findRemote(viewpoint, name, url).url;
    if (url !== undefined || new TokenStore(viewpoint.env).account(configured)) return configured;
    return lastAddress(viewpoint, name) ?? configured;
  } catch (error) {
    const earlier = url === undefined ? lastAddress(viewpoint, name) : undefined;
    if (earlier === undefined) throw error;
    return earlier;
  }
}

export function loginStatus(store: TokenStore, name: string, url: string): LoginStatus {
  const { grant, loggedOut } = store.account(url) ?? {};
  const token = grant ?? (loggedOut ? undefined : store.borrowed(url));
  const server = { name, url: maskWord(resourceOf(url)) };
  if (!token) return { ...server, state: "logged-out" };
  return {
    ...server,
    state: hasExpired(token) && !grant?.refreshToken ? "expired" : "logged-in",
    scope: grant?.scope,
    expires_at: token.expiresAt ? new Date(token.expiresAt * 1000).toJSON() : undefined,
    file: grant ? store.file : store.borrowedFile,
  };
}

/** Forgets the tokens, and returns whether there were any. */
export async function logout(store: TokenStore, name: string, url: string): Promise<boolean> {
  const hadTokens = loginStatus(store, name, url).state !== "logged-out";
  await store.update(url, () => (store.borrowed(url) ? { name, loggedOut: true } : undefined));
  return hadTokens;
}
