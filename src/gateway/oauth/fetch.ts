// Adds OAuth tokens to requests. The SDK's own handling of 401 is not used: it refreshes without a lock, so two
// processes could spend the same refresh token, and it may start a login in the middle of a call.

import {
  computeScopeUnion,
  extractWWWAuthenticateParams,
  type FetchLike,
  isStrictScopeSuperset,
  OAuthError,
  OAuthErrorCode,
  refreshAuthorization,
} from "@modelcontextprotocol/client";
import { CortexError, messageOf } from "../../system/errors.js";
import { networkFetch } from "../../system/network.js";
import { shellWord } from "../../text/shell-word.js";
import type { RemoteServer } from "../definition.js";
import { maskWord } from "../mask.js";
import { type Grant, hasExpired, type TokenStore, tokenFields } from "./tokens.js";

export interface Challenge {
  scope?: string;
  resourceMetadataUrl?: URL;
}

const REQUEST_TIMEOUT_MS = 20_000;
const GRANT_IS_DEAD: string[] = [
  OAuthErrorCode.InvalidGrant,
  OAuthErrorCode.InvalidClient,
  OAuthErrorCode.UnauthorizedClient,
];

/** For requests to the authorization server: they time out, and do not carry the MCP server's headers. */
export const boundedFetch: FetchLike = (url, init) =>
  networkFetch(url, { ...init, signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS) });

export class LoginRequired extends CortexError {
  constructor(
    id: string,
    url: string,
    readonly challenge: Challenge,
    need = "a login",
  ) {
    // If the address holds a key, the suggested command leaves it out and finds the server by its name.
    const address = maskWord(url) === url ? ` --server-url ${shellWord(url)}` : "";
    const command = `cortex mcp oauth login ${shellWord(id)}${address}`;
    super("unauthorized", `MCP server "${id}" needs ${need}. Ask the user to run: ${command}`);
  }
}

/** Replaces `stale`, unless another process has done so already. Resolves to nothing if only a login can help. */
async function refresh(store: TokenStore, url: string, stale: string | undefined): Promise<Grant | undefined> {
  const updated = await store.update(url, async (account) => {
    const grant = account?.grant;
    if (!account || !grant?.refreshToken || grant.accessToken !== stale) return account;
    try {
      const tokens = await refreshAuthorization(grant.authorizationServer, {
        metadata: grant.metadata,
        clientInformation: grant.client,
        refreshToken: grant.refreshToken,
        resource: grant.resource,
        fetchFn: boundedFetch,
      });
      return { ...account, grant: { ...grant, ...tokenFields(tokens), scope: tokens.scope ?? grant.scope } };
    } catch (error) {
      if (error instanceof OAuthError && GRANT_IS_DEAD.includes(error.code)) {
        return { name: account.name, wantedScope: computeScopeUnion(grant.requestedScope, account.wantedScope) };
      }
      throw new CortexError("unavailable", `its token could not be refreshed: ${messageOf(error)}`);
    }
  });
  return updated?.grant?.refreshToken || updated?.grant?.accessToken !== stale ? updated?.grant : undefined;
}

/** Sends the server's own token to the server's own origin. Refreshes at most once a request, and never logs in. */
export function authorizedFetch(id: string, server: RemoteServer, store: TokenStore, toServer: FetchLike): FetchLike {
  const { origin } = new URL(server.url);
  /** A token that was refused straight after its refresh, which another refresh would not help. */
  let refusedAfterRefresh: string | undefined;
  return async (url, init) => {
    if (new URL(url).origin !== origin) return networkFetch(url, init);
    if (server.oauth === false) return toServer(url, init);
    const send = (token?: string): Promise<Response> => {
      const headers = new Headers(init?.headers);
      if (token) headers.set("authorization", `Bearer ${token}`);
      return toServer(url, { ...init, headers });
    };
    const account = store.account(server.url);
    let grant = account?.grant;
    const expired = grant?.refreshToken !== undefined && hasExpired(grant);
    if (expired) grant = await refresh(store, server.url, grant?.accessToken);
    let response = await send((grant ?? (account?.loggedOut ? undefined : store.borrowed(server.url)))?.accessToken);
    if (response.status === 401 && grant && !expired && grant.accessToken !== refusedAfterRefresh) {
      await response.body?.cancel();
      grant = await refresh(store, server.url, grant.accessToken);
      if (grant) response = await send(grant.accessToken);
    }
    refusedAfterRefresh = response.status === 401 ? grant?.accessToken : undefined;
    if (response.status !== 401 && response.status !== 403) return response;

    const challenge = extractWWWAuthenticateParams(response);
    if (response.status === 403 && !challenge.scope) return response;
    await response.body?.cancel();
    if (response.status === 401) throw new LoginRequired(id, server.url, challenge);

    // The server chose this text and the model will read it, so it is cut and quoted.
    const scopes = JSON.stringify(challenge.scope?.slice(0, 200));
    if (
      grant &&
      !isStrictScopeSuperset(computeScopeUnion(grant.requestedScope, challenge.scope), grant.requestedScope)
    ) {
      throw new CortexError("forbidden", `access is denied (403) although the login asked for ${scopes}`);
    }
    await store.update(server.url, (latest) => ({
      name: id,
      ...latest,
      wantedScope: computeScopeUnion(latest?.wantedScope, challenge.scope),
    }));
    throw new LoginRequired(id, server.url, challenge, `a login with the scopes ${scopes}`);
  };
}
