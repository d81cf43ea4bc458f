import type { Right } from "../../../src/model/rights.js";

/** One scope's data, made anew for each case. Every text in it holds `secret`. */
export interface Fixture {
  scope: string;
  /** A second scope with data, inside the same grant. */
  sibling: string;
  secret: string;
  memory: string;
  /** Linked from `memory` by `link`. */
  linked: string;
  link: string;
  retired: string;
  source: string;
  session: string;
  /** The id of a spare token of the tenant. */
  token: string;
  /** The API as the tenant's admin, for a case that needs more data. */
  admin(method: string, path: string, body?: unknown): Promise<{ status: number; body: never }>;
}

export interface Case {
  /** The lowest role that may do it. `tenant` is an admin with the scopes `*`. */
  needs: Right | "tenant";
  /**
   * How the request reaches its data, which decides what an outsider is told:
   * `scope` names one (403), `id` names a row (as if it did not exist), and `all` lists what the caller may read.
   */
  by: "scope" | "id" | "all";
  /** A route's `{id}`, query and body, or a tool's arguments in `body`. Called once, before any caller tries. */
  request?(fixture: Fixture): Request | Promise<Request>;
}

interface Request {
  id?: string;
  query?: Record<string, string>;
  body?: unknown;
}

/** By `METHOD /path` as in OpenAPI, or by tool name. Each `*.cases.ts` in this folder exports one as `cases`. */
export type Cases = Record<string, Case | Case[]>;

export const byId = (needs: Case["needs"], row: keyof Fixture, body?: unknown): Case => ({
  needs,
  by: "id",
  request: (fixture) => ({ id: fixture[row] as string, body }),
});

/** A read that takes a scope in its query, or else covers all. */
export const listing = (query = {}): Case[] => [
  { needs: "read", by: "scope", request: ({ scope }) => ({ query: { ...query, scope_id: scope } }) },
  { needs: "read", by: "all", request: () => ({ query }) },
];

export const posting = (needs: Case["needs"], fields: (fixture: Fixture) => object = () => ({})): Case => ({
  needs,
  by: "scope",
  request: (fixture) => ({ body: { scope_id: fixture.scope, ...fields(fixture) } }),
});
