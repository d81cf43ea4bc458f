import { randomBytes } from "node:crypto";
import { z } from "zod";
import type { Writer } from "../model/author.js";
import { label, timestamp } from "../model/fields.js";
import { RIGHTS, type Right } from "../model/rights.js";
import { coversEveryScope, scopeMatcher } from "../scope/glob.js";
import { sha256 } from "../scope/id.js";
import type { Pool } from "../store/postgres/pool.js";
import { insertToken, markRevoked, type TokenRow, tokensOf } from "../store/postgres/tokens.js";
import { CortexError } from "../system/errors.js";
import { validate } from "../system/validate.js";
import type { Access } from "./access.js";

export { tokensOf as listTokens } from "../store/postgres/tokens.js";
export type { Pool, TokenRow };

const PREFIX = "cxt_";
const SECONDS: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 };

function expiryOf(text: string): Date {
  const [, count, unit = ""] = /^(\d{1,6})([smhdw])$/.exec(text) ?? [];
  if (count) return new Date(Date.now() + Number(count) * (SECONDS[unit] as number) * 1000);
  return new Date(timestamp.safeParse(text).data ?? Number.NaN);
}

export const newTokenSchema = z.object({
  scopes: z.array(label(512)).min(1, "give at least one glob").max(256),
  role: z.enum(RIGHTS),
  name: label(128).optional().describe("Whose it is, for people to read."),
  expires: z
    .string()
    .refine(
      (text) => expiryOf(text).getTime() > Date.now(),
      "must be a span such as 90d, 12h or 30m, or a future time such as 2031-01-31",
    )
    .optional()
    .describe("A span such as `90d`, or a time. Unset: never."),
});

export type NewToken = z.input<typeof newTokenSchema>;

const withTenant = newTokenSchema.extend({
  tenant: z.string().regex(/^[\p{L}\p{N}][\p{L}\p{N}_.@-]{0,63}$/u, "must be 1 to 64 letters, digits and _.@-"),
});

/** A token is 256 random bits, so a fast hash is enough to make a copy of the table useless. */
export const hashOfToken = sha256;

/** The secret is in the result and nowhere else. What an `issuer` makes expires no later than it does itself. */
export async function createToken(
  pool: Pool,
  input: NewToken & { tenant: string },
  issuer?: TokenRow,
): Promise<TokenRow & { token: string }> {
  const { expires, name = "", ...grant } = validate(withTenant, input);
  const wanted = expires === undefined ? null : expiryOf(expires);
  const latest = issuer?.expires_at;
  const expires_at = latest && !(wanted && wanted < latest) ? latest : wanted;
  const token = PREFIX + randomBytes(32).toString("base64url");
  return { token, ...(await insertToken(pool, { ...grant, name, expires_at, hash: hashOfToken(token) })) };
}

/** Takes the token's id, or the token itself, which is what someone who finds a leaked one has. */
export async function revokeToken(pool: Pool, idOrToken: string, tenant?: string): Promise<TokenRow> {
  const key = idOrToken.startsWith(PREFIX) ? hashOfToken(idOrToken) : idOrToken.toLowerCase();
  const row = await markRevoked(pool, key, tenant);
  if (!row) throw new CortexError("not_found", 'token not found; "cortex token list" shows the ids');
  return row;
}

/** Takes the token's id, or its name if no other token of the tenant has that. */
export async function findToken(pool: Pool, tenant: string, idOrName: string): Promise<TokenRow> {
  const found = (await tokensOf(pool, tenant)).filter(
    ({ id, name }) => id === idOrName.toLowerCase() || name === idOrName,
  );
  const [token, other] = found;
  if (!token) throw new CortexError("not_found", 'token not found; "cortex token list" shows the ids');
  if (other)
    throw new CortexError(
      "conflict",
      `several tokens have that name; give one id: ${found.map(({ id }) => id).join(", ")}`,
    );
  return token;
}

export function accessOf({ role, scopes }: TokenRow): Access {
  const isGranted = scopeMatcher(scopes);
  return (scopeId, right) => RIGHTS.indexOf(right) <= RIGHTS.indexOf(role as Right) && isGranted(scopeId);
}

export const writerOf = ({ id, name }: Pick<TokenRow, "id" | "name">): Writer => ({
  writer_id: id,
  written_by: name || `token ${id.slice(0, 8)}`,
});

/** Tokens and the whole audit log name every scope of the tenant, so a narrower admin may not see them. */
export function requireTenantAdmin({ role, scopes }: TokenRow): void {
  if (role === "admin" && coversEveryScope(scopes)) return;
  throw new CortexError("forbidden", 'this needs an admin token with the scopes "*"');
}
