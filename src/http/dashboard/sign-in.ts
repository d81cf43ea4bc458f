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
  /^\/api\/((scopes|stats|observations|sources|graph|recall|context|handoffs|candidates|conflicts|traces|activity|history|attention|doctor|role|forget|sync\/status|mcp\/servers)(\/|$)|dashboard(\/session)?$)/;

interface Grant {
  kind: "code" | "session";
  expires: number;
  opening?: Opening;
  /** A name that the browser gave itself, which all its sessions share. */
  browser?: string;
}

const openingSchema = z.object({
  scope_id: z.string().optional().describe("The scope to show first."),
  directory: z.string().optional().describe("The checkout of that scope to check citations against."),
});
type Opening = z.infer<typeof openingSchema>;

/** The code is in the fragment, which a browser does not send, so no log or link preview sees it. */
export const signInLink = (url: string, code: string): string => `${url}/#sign-in=${code}`;

/**
 * The links and sessions of one runtime. They end with it, so a key that is left in a browser is of no use to whatever
 * takes the port next.
 */
export class SignIns {
  /** By the hash of the secret, oldest first. */
  private readonly grants = new Map<string, Grant>();

  issueCode(opening?: Opening): string {
    return this.issue({ kind: "code", expires: Date.now() + LINK_MINUTES * 60_000, opening });
  }

  /** A code opens nothing but the route that spends it. */
  admits(http: Context): boolean {
    const [, grant] = this.offered(http) ?? [];
    if (grant?.kind === "code") return http.req.method === "POST" && http.req.path === SESSION_PATH;
    if (!grant || !PAGES_USE.test(http.req.path)) return false;
    grant.expires = Date.now() + SESSION_IDLE_MS;
    return true;
  }

  redeem(http: Context, browser?: string): Opening & { session: string } {
    const { opening } = this.spend(http, "code");
    return { session: this.issue({ kind: "session", expires: Date.now() + SESSION_IDLE_MS, browser }), ...opening };
  }

  /** Each link that a browser opened gave it another key, and they all end. */
  signOut(http: Context): void {
    const { browser } = this.spend(http, "session");
    for (const [hash, grant] of this.grants) if (browser && grant.browser === browser) this.grants.delete(hash);
  }

  private spend(http: Context, kind: Grant["kind"]): Grant {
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
    body: openingSchema,
    status: 201,
    response: z.object({ code: z.string() }),
    handle: async ({ body: { scope_id, directory } }) => ({
      code: signIns.issueCode(scope_id === undefined ? undefined : { scope_id: checkScopeId(scope_id), directory }),
    }),
  }),
  route({
    method: "POST",
    path: SESSION_PATH,
    summary: "Spend a link's code, sent as the bearer, on a session key",
    status: 201,
    query: z.object({ browser: z.string().max(64).optional().describe("Sessions with the same name end together.") }),
    response: openingSchema.extend({ session: z.string() }),
    handle: async ({ http, query }) => signIns.redeem(http, query.browser),
  }),
  route({
    method: "DELETE",
    path: SESSION_PATH,
    summary: "End the session whose key is the bearer, and the others of its browser",
    response: statusSchema,
    async handle({ http }) {
      signIns.signOut(http);
      return { status: "ended" };
    },
  }),
];
