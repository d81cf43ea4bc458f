import type { Context } from "hono";
import type { TokenRow } from "../../memory/tokens.js";

/** What is learnt about a request on its way, for the log and the audit entry. */
export interface Visit {
  token?: TokenRow;
  scope_id?: string;
  /** The UUID that the request named or made. */
  target?: string;
  /** The UUIDs of the rows in a push. */
  targets?: string[];
  /** Whether the token was found to lack a right beyond reading. */
  refused?: boolean;
  /** MCP answers 200 even when a tool fails, so a tool call has a status of its own. */
  tool?: { name: string; status: number };
}

const visits = new WeakMap<Context, Visit>();

export function visitOf(http: Context): Visit {
  const visit = visits.get(http) ?? {};
  visits.set(http, visit);
  return visit;
}

/** The caller's token. Every route's handler runs after it was checked. */
export const tokenOf = (http: Context): TokenRow => visitOf(http).token as TokenRow;
