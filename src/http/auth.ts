import { hash, timingSafeEqual } from "node:crypto";
import type { Context } from "hono";
import type { Cortex } from "../runtime/cortex.js";

/** Returns the parts as this caller may use them, or `undefined` for a caller who is not let in. */
export type Authenticate = (http: Context) => Promise<Cortex | undefined>;

/** The tokens that a request offers, as a bearer and as an API key. */
export function offeredTokens(http: Context): string[] {
  const bearer = /^Bearer (.*)/i.exec(http.req.header("authorization") ?? "")?.[1];
  return [bearer, http.req.header("x-api-key")].flatMap((token) => token?.trim() || []);
}

const digest = (token: string): Buffer => hash("sha256", token, "buffer");

export const offersToken = (http: Context, token: string): boolean =>
  offeredTokens(http).some((offer) => timingSafeEqual(digest(offer), digest(token)));
