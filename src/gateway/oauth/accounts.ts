// What `cortex mcp oauth` does, apart from the flow itself.
import { CortexError } from "../../diagnostics/errors.js";
import { unknownName } from "../../diagnostics/validate.js";
import { launchOf, readCatalog, type Server, type Viewpoint } from "../catalog.js";
import { expand, type Launch, parseDefinition, type RemoteServer } from "../definition.js";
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

type Remote = Launch & RemoteServer;

function remoteOf(server: Server, viewpoint: Viewpoint): Remote {
  const launch = launchOf(server, viewpoint);
  if (launch.type === "stdio") throw new CortexError("validation", `"${server.id}" is a local server and has no login`);
  return launch;
}

/**
 * The server that a command means: by `url`, else by its name in the catalog, else by its name at an earlier login.
 * A configured server's client and headers are used only with its own address.
 */
export function findRemote(viewpoint: Viewpoint, name: string, url?: string): Remote {
  const { servers } = readCatalog(viewpoint);
  const named = servers.find((server) => server.id === name);
  if (named && url === undefined) return remoteOf(named, viewpoint);

  const accounts = Object.entries(new TokenStore(viewpoint.env).accounts());
  const address = url ?? accounts.find(([, account]) => account.name === name)?.[0];
  if (address === undefined) {
    const known = servers.filter(({ definition }) => definition?.type !== "stdio").map(({ id }) => id);
    throw new CortexError("not_found", `${unknownName("server", name, known)} For a new one, give --server-url.`);
  }
  const given = expand(parseDefinition({ url: address }), viewpoint) as Remote;
  const configured = named && !named.withheld && named.definition?.type !== "stdio" && remoteOf(named, viewpoint);
  return configured && resourceOf(configured.url) === resourceOf(given.url) ? configured : given;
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
    file: grant ? store.file : store.openCodeFile,
  };
}

/** Forgets the tokens, and returns whether there were any. */
export async function logout(store: TokenStore, name: string, url: string): Promise<boolean> {
  const hadTokens = loginStatus(store, name, url).state !== "logged-out";
  await store.update(url, () => (store.borrowed(url) ? { name, loggedOut: true } : undefined));
  return hadTokens;
}
