import type { Context } from "hono";
import { z } from "zod";
import type { Cortex } from "../runtime/cortex.js";
import { CortexError } from "../system/errors.js";

export const MIB = 1024 * 1024;

export interface RouteRequest<Body, Query, Sent = unknown> {
  body: Body;
  /**
   * The body before it was parsed, for a function that checks and redacts its own input. Given `body`, it would hold
   * text that redaction has made longer against the limits a second time.
   */
  sent: Sent;
  query: Query;
  /** The `{id}` of the path, decoded. */
  id: string;
  /** Narrowed to what this caller may do. */
  cortex: Cortex;
  http: Context;
}

interface RouteSpec<Body, Query, Sent, Reply> {
  method: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  /** As OpenAPI writes it: `/api/sessions/{id}`. */
  path: string;
  summary: string;
  body?: z.ZodType<Body, Sent>;
  /** `handle` reads the body itself, so `body` only describes it. */
  readsBody?: boolean;
  query?: z.ZodType<Query> & z.ZodObject;
  /** Describes the reply in the OpenAPI document, and is the type that `handle` must return. */
  response: z.ZodType<Reply>;
  status?: 200 | 201;
  /** Default: 1 MiB. */
  maxBytes?: number;
  /** One of the data routes that the Go Cortex's clients call, which `serve --no-auth` opens. */
  openWithNoAuth?: boolean;
  /** Returns the reply's JSON, or a whole `Response`. */
  handle(request: RouteRequest<Body, Query, Sent>): Promise<NoInfer<Reply> | Response>;
}

/** A route as data: the app, the OpenAPI document and the access tests are all made from a list of these. */
export type Route = RouteSpec<unknown, unknown, unknown, unknown>;

export function route<Reply, Body = undefined, Query = undefined, Sent = undefined>(
  spec: RouteSpec<Body, Query, Sent, Reply>,
): Route {
  return spec as Route;
}

/** `project` is the Go Cortex's name of `scope_id`. */
export const scopeFields = { scope_id: z.string().nullish(), project: z.string().nullish() };

interface Scoped {
  scope_id?: string | null;
  project?: string | null;
}

/** The Go Cortex's clients send an empty `project` for "any"; a blank `scope_id` is an error further down. */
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

/** A number in a query string. As in the Go Cortex, a bad one is the default and a big one the maximum. */
export function countParameter(fallback: number, max: number): z.ZodType<number, unknown> {
  return z
    .string()
    .optional()
    .transform((text) => (/^\d+$/.test(text ?? "") && Number(text) >= 1 ? Math.min(Number(text), max) : fallback))
    .describe(`Default ${fallback}, at most ${max}.`);
}
