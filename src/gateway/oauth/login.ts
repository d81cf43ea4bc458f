import { randomBytes } from "node:crypto";
import {
  checkResourceAllowed,
  computeScopeUnion,
  discoverAuthorizationServerMetadata,
  discoverOAuthProtectedResourceMetadata,
  exchangeAuthorization,
  type OAuthClientInformationMixed,
  registerClient,
  startAuthorization,
} from "@modelcontextprotocol/client";
import { z } from "zod";
import { CortexError } from "../../system/errors.js";
import { isLoopback } from "../../system/loopback.js";
import type { OAuthOptions, RemoteLaunch } from "../definition.js";
import { ServerConnection } from "../server-connection.js";
import { Callback } from "./callback.js";
import { boundedFetch, type Challenge, LoginRequired } from "./fetch.js";
import { type Grant, resourceOf, TokenStore, tokenFields } from "./tokens.js";

/** The person who logs in. */
export interface LoginUser {
  /** Sends them to `url`. `paste` takes the address where they ended up, for a browser on another machine. */
  visit(url: URL, paste: (address: string) => void): void;
  say(message: string): void;
}

type Authority = Pick<Grant, "authorizationServer" | "metadata" | "resource"> & { scopesSupported?: string[] };

/** The first authorization, and two more for when the server then asks for further scopes. */
const MAX_AUTHORIZATIONS = 3;
const PROBE_TIMEOUT_MS = 30_000;

/** Hides the stored tokens, so that the server answers 401 and thereby says where and how to log in. */
class NoTokens extends TokenStore {
  override account = (): undefined => undefined;
  override borrowed = (): undefined => undefined;
  override update = async (): Promise<undefined> => undefined;
}

function requireSecure(address: string | URL, what: string): void {
  const { protocol, hostname } = new URL(address);
  if (protocol === "https:" || (protocol === "http:" && isLoopback(hostname))) return;
  throw new CortexError("config", `${what} must use https, unless it is on this machine`);
}

/** What the server demands before it lists its tools, if anything. */
async function probe(id: string, launch: RemoteLaunch, tokens: TokenStore): Promise<Challenge | undefined> {
  const connection = new ServerConnection({ id, launch, tokens });
  try {
    const client = await connection.open(PROBE_TIMEOUT_MS);
    await client.listTools(undefined, { timeout: PROBE_TIMEOUT_MS }).catch((error) => {
      throw connection.explain(error);
    });
    return undefined;
  } catch (error) {
    if (error instanceof LoginRequired) return error.challenge;
    throw error;
  } finally {
    await connection.close();
  }
}

/** Without RFC 9728, the server is its own authorization server, under any path of its origin. */
async function ownMetadata(url: string): Promise<Authority["metadata"]> {
  const { origin } = new URL(url);
  for (const base of new Set([origin, resourceOf(url)])) {
    const metadata = await discoverAuthorizationServerMetadata(base, {
      fetchFn: boundedFetch,
      skipIssuerValidation: true,
    });
    if (!metadata) continue;
    if (new URL(metadata.issuer).origin === origin) return metadata;
    throw new CortexError("config", `the server's metadata is that of another issuer, ${metadata.issuer}`);
  }
  return undefined;
}

const metadataSchema = z.looseObject({
  issuer: z.url(),
  authorization_endpoint: z.url(),
  token_endpoint: z.url(),
  response_types_supported: z.array(z.string()).default(["code"]),
});

async function metadataAt(address: string): Promise<NonNullable<Authority["metadata"]>> {
  const what = "oauth.authServerMetadataUrl";
  if (!URL.canParse(address)) throw new CortexError("config", `${what} must be an address`);
  requireSecure(address, what);
  const response = await boundedFetch(address, { headers: { accept: "application/json" } });
  const { data } = metadataSchema.safeParse(await response.json().catch(() => undefined));
  if (!data) throw new CortexError("config", `${what} gave no authorization server's metadata (${response.status})`);
  requireSecure(data.token_endpoint, "the authorization server");
  return data;
}

async function discover(url: string, { resourceMetadataUrl }: Challenge, metadataUrl?: string): Promise<Authority> {
  const { origin, pathname } = new URL(url);
  const described = await discoverOAuthProtectedResourceMetadata(
    origin + pathname,
    { resourceMetadataUrl },
    boundedFetch,
  ).catch((error) => {
    // A `TypeError` is a failure of the network, not the absence of the document.
    if (error instanceof TypeError) throw error;
    return undefined;
  });
  if (described && !checkResourceAllowed({ requestedResource: url, configuredResource: described.resource })) {
    throw new CortexError("config", `the server asks for a token for another resource, ${described.resource}`);
  }
  const configured = metadataUrl === undefined ? undefined : await metadataAt(metadataUrl);
  const issuer = configured?.issuer ?? described?.authorization_servers?.[0];
  if (issuer) requireSecure(issuer, "the authorization server");
  return {
    authorizationServer: issuer ?? origin,
    metadata:
      configured ??
      (await (issuer ? discoverAuthorizationServerMetadata(issuer, { fetchFn: boundedFetch }) : ownMetadata(url))),
    resource: described?.resource ?? origin + pathname,
    scopesSupported: described?.scopes_supported,
  };
}

/** Registers anew at each login, because the redirect URI names a port that was free only this time. */
async function identify(
  { authorizationServer, metadata }: Authority,
  { clientId, clientSecret }: OAuthOptions,
  redirectUri: string,
  scope?: string,
): Promise<OAuthClientInformationMixed> {
  if (clientId) return { client_id: clientId, client_secret: clientSecret };
  if (metadata && !metadata.registration_endpoint) {
    throw new CortexError("config", "the authorization server does not register clients; give --client-id");
  }
  const methods = metadata?.token_endpoint_auth_methods_supported ?? ["none"];
  const clientMetadata = {
    client_name: "Cortex",
    application_type: "native",
    redirect_uris: [redirectUri],
    grant_types: ["authorization_code", "refresh_token"],
    response_types: ["code"],
    token_endpoint_auth_method: ["none", "client_secret_basic", "client_secret_post"].find((m) => methods.includes(m)),
  };
  return registerClient(authorizationServer, { metadata, clientMetadata, scope, fetchFn: boundedFetch });
}

async function authorize(
  { authorizationServer, metadata, resource }: Authority,
  client: OAuthClientInformationMixed,
  scope: string | undefined,
  redirectUri: string,
  ask: (url: URL, state: string) => Promise<URLSearchParams>,
): Promise<Grant> {
  const state = randomBytes(32).toString("base64url");
  const shared = { metadata, clientInformation: client, resource };
  const { authorizationUrl, codeVerifier } = await startAuthorization(authorizationServer, {
    ...shared,
    redirectUrl: redirectUri,
    scope,
    state,
  });
  requireSecure(authorizationUrl, "the authorization page");
  const answer = await ask(authorizationUrl, state);
  const authorizationCode = answer.get("code");
  if (!authorizationCode) {
    const reason = [answer.get("error"), answer.get("error_description")].filter(Boolean).join(": ");
    throw new CortexError("unauthorized", `the login was refused: ${JSON.stringify(reason)}`);
  }
  const tokens = await exchangeAuthorization(authorizationServer, {
    ...shared,
    authorizationCode,
    iss: answer.get("iss") ?? undefined,
    codeVerifier,
    redirectUri,
    fetchFn: boundedFetch,
  });
  const scopes = { scope: tokens.scope ?? scope, requestedScope: scope };
  return { ...tokenFields(tokens), ...scopes, resource, authorizationServer, metadata, client };
}

/** Authorizes Cortex at a server and stores the tokens, stepping up for as long as the server asks for new scopes. */
export async function login(id: string, launch: RemoteLaunch, store: TokenStore, user: LoginUser): Promise<Grant> {
  const { url, oauth } = launch;
  if (!oauth) throw new CortexError("config", `"${id}" has OAuth turned off, or an Authorization header of its own`);
  requireSecure(url, "a server that is sent tokens");
  const challenge = (await probe(id, launch, new NoTokens({}))) ?? {};
  const authority = await discover(url, challenge, oauth.authServerMetadataUrl);

  const { wantedScope, grant: earlier } = store.account(url) ?? {};
  let scope = oauth.scope ?? challenge.scope ?? authority.scopesSupported?.join(" ");
  if (wantedScope) scope = computeScopeUnion(scope, earlier?.requestedScope, wantedScope);
  if (scope && authority.metadata?.scopes_supported?.includes("offline_access")) {
    scope = computeScopeUnion(scope, "offline_access");
  }

  const callback = new Callback(user.say);
  try {
    // A client or a port in the entry was registered for Claude Code, whose redirect names `localhost`.
    const host = oauth.callbackHost ?? (oauth.clientId || oauth.callbackPort ? "localhost" : "127.0.0.1");
    const redirectUri = await callback.listen(host, oauth.callbackPort);
    for (let round = 1; ; round++) {
      const client = await identify(authority, oauth, redirectUri, scope);
      const grant = await authorize(authority, client, scope, redirectUri, (page, state) => {
        const answer = callback.answer(state);
        user.visit(page, (address) => callback.offer(address));
        return answer;
      });
      await store.update(url, () => ({ name: id, grant }));
      if (!(await probe(id, launch, store))) return grant;

      const wanted = store.account(url)?.wantedScope;
      const wider = computeScopeUnion(scope, wanted);
      if (wider === scope) throw new CortexError("unauthorized", `"${id}" refuses the token that it was issued`);
      if (round === MAX_AUTHORIZATIONS) {
        throw new CortexError("forbidden", `"${id}" still asks for more scopes after ${round} authorizations`);
      }
      user.say("The server asks for more scopes.");
      scope = wider;
    }
  } finally {
    callback.close();
  }
}
