// A browser never gets the API token. It trades a link's one-time code for a session key, which it sends as a bearer.
// There is no cookie: one would go to every other port on localhost, and along with requests that other pages forge.

import { randomBytes } from "node:crypto";
import type { Context } from "hono";
import { z } from "zod";
import { statusSchema } from "../../model/server.js";
import { checkScopeId, sha256 } from "../../scope/id.js";
import { CortexError } from "../../system/errors.js";
import { offeredTokens } from "../auth.js";
import { type Route, route } from "../route.js";

export const LINK_MINUTES = 10;
const SESSION_IDLE_MS = 12 * 60 * 60 * 1000;
const MAX_GRANTS = 1000;

const SESSION_PATH = "/api/dashboard/session";
/** What the pages call. A session cannot run hooks or tools, or make links that would outlive it. */
const PAGES_USE =
  /^\/api\/((scopes|stats|observations|sources|graph|recall|context|handoffs|candidates|conflicts|traces|activity|history|attention|doctor|mcp\/servers)(\/|$)|dashboard(\/session)?$)/;

interface Grant {
  kind: "code" | "session";
  expires: number;
  /** The scope to show first. */
  scope_id?: string;
}

/** The code is in the fragment, which a browser does not send, so no log or link preview sees it. */
export const signInLink = (url: string, code: string): string => `${url}/#sign-in=${code}`;

/**
 * The links and sessions of one runtime. They end with it, so a key that is left in a browser is of no use to whatever
 * takes the port next.
 */
export class SignIns {
  /** By the hash of the secret, oldest first. */
  private readonly grants = new Map<string, Grant>();

  issueCode(scope_id?: string): string {
    return this.issue({ kind: "code", expires: Date.now() + LINK_MINUTES * 60_000, scope_id });
  }

  /** A code opens nothing but the route that spends it. */
  admits(http: Context): boolean {
    const [, grant] = this.offered(http) ?? [];
    if (grant?.kind === "code") return http.req.method === "POST" && http.req.path === SESSION_PATH;
    if (!grant || !PAGES_USE.test(http.req.path)) return false;
    grant.expires = Date.now() + SESSION_IDLE_MS;
    return true;
  }

  redeem(http: Context): { session: string; scope_id?: string } {
    const { scope_id } = this.spend(http, "code");
    return { session: this.issue({ kind: "session", expires: Date.now() + SESSION_IDLE_MS }), scope_id };
  }

  spend(http: Context, kind: Grant["kind"]): Grant {
    const [hash = "", grant] = this.offered(http) ?? [];
    if (grant?.kind !== kind)
      throw new CortexError("unauthorized", `this needs a dashboard ${kind} that is still valid`);
    this.grants.delete(hash);
    return grant;
  }

  private offered(http: Context): [string, Grant] | undefined {
    const hash = sha256(offeredTokens(http)[0] ?? "");
    const grant = this.grants.get(hash);
    return grant && grant.expires > Date.now() ? [hash, grant] : undefined;
  }

  private issue(grant: Grant): string {
    for (const [hash, { expires }] of this.grants) {
      if (expires <= Date.now() || this.grants.size >= MAX_GRANTS) this.grants.delete(hash);
    }
    const secret = randomBytes(24).toString("base64url");
    this.grants.set(sha256(secret), grant);
    return secret;
  }
}

export const signInRoutes = (signIns: SignIns): Route[] => [
  route({
    method: "POST",
    path: "/api/dashboard/links",
    summary: "Make the code of a link that signs one browser in to the dashboard",
    body: z.object({ scope_id: z.string().optional() }),
    status: 201,
    response: z.object({ code: z.string() }),
    handle: async ({ body: { scope_id } }) => ({
      code: signIns.issueCode(scope_id === undefined ? undefined : checkScopeId(scope_id)),
    }),
  }),
  route({
    method: "POST",
    path: SESSION_PATH,
    summary: "Spend a link's code, sent as the bearer, on a session key",
    status: 201,
    response: z.object({ session: z.string(), scope_id: z.string().optional() }),
    handle: async ({ http }) => signIns.redeem(http),
  }),
  route({
    method: "DELETE",
    path: SESSION_PATH,
    summary: "End the session whose key is the bearer",
    response: statusSchema,
    async handle({ http }) {
      signIns.spend(http, "session");
      return { status: "ended" };
    },
  }),
];
