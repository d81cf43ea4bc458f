import type { Context } from "hono";
import { z } from "zod";
import type { Cortex } from "../runtime/cortex.js";
import type { Runtime } from "../runtime/runtime.js";
import { CortexError } from "../system/errors.js";

export const MIB = 1024 * 1024;

export interface RouteRequest<Body, Query> {
  body: Body;
  query: Query;
  /** The `{id}` of the path, decoded. */
  id: string;
  /** Narrowed to what this caller may do. */
  cortex: Cortex;
  http: Context;
}

interface RouteSpec<Body, Query> {
  method: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  /** As OpenAPI writes it: `/api/sessions/{id}`. */
  path: string;
  summary: string;
  body?: z.ZodType<Body>;
  query?: z.ZodType<Query> & z.ZodObject;
  /** Describes the reply in the OpenAPI document. */
  response: z.ZodType;
  status?: 200 | 201;
  /** Default: 1 MiB. */
  maxBytes?: number;
  /** One of the data routes that existing clients call, which `serve --no-auth` opens. */
  legacy?: boolean;
  /** Returns the reply's JSON, or a whole `Response`. */
  handle(request: RouteRequest<Body, Query>): Promise<unknown>;
}

/** A route as data: the app, the OpenAPI document and the access tests are all made from a list of these. */
export type Route = RouteSpec<unknown, unknown>;

/** Routes that need this machine, such as its hooks or files. The team server has none of them. */
export type LocalRoutes = (runtime: Runtime) => Route[];

export function route<Body = undefined, Query = undefined>(spec: RouteSpec<Body, Query>): Route {
  return spec as Route;
}

/** `project` is the older name of `scope_id`. */
export const scopeFields = { scope_id: z.string().nullish(), project: z.string().nullish() };

interface Scoped {
  scope_id?: string | null;
  project?: string | null;
}

/** Existing clients send an empty `project` for "any"; a blank `scope_id` is an error further down. */
export function optionalScope({ scope_id, project }: Scoped): string | undefined {
  if (scope_id && project && scope_id !== project) {
    throw new CortexError("invalid_request", "scope_id and project are one field, but they differ");
  }
  return scope_id ?? (project || undefined);
}

export function requiredScope(request: Scoped): string {
  const scopeId = optionalScope(request);
  if (scopeId === undefined) throw new CortexError("invalid_request", "scope_id (or project) is required");
  return scopeId;
}

/** A number in a query string. As existing clients expect, a bad one is the default and a big one the maximum. */
export function countParameter(fallback: number, max: number, min = 1): z.ZodType<number, unknown> {
  return z
    .string()
    .optional()
    .transform((text) => (/^\d+$/.test(text ?? "") && Number(text) >= min ? Math.min(Number(text), max) : fallback))
    .describe(`Default ${fallback}, at most ${max}.`);
}
