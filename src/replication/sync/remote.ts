import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import type { Config } from "../../config/schema.js";
import { tokenSchema } from "../../model/server.js";
import {
  PROTOCOL,
  type Pull,
  type Pulled,
  type Push,
  type Pushed,
  pulledSchema,
  pushedSchema,
} from "../../model/sync.js";
import { CortexError, codeOf, type ErrorCode, messageOf } from "../../system/errors.js";
import { readUserFile } from "../../system/files.js";
import { isLoopback } from "../../system/loopback.js";
import { networkFetch } from "../../system/network.js";

const TIMEOUT_MS = 120_000;
/** For a request that is over the rate limit, or has lost a race. */
const MAX_ATTEMPTS = 6;
const MAX_WAIT_SECONDS = 60;

const CODES: Record<number, ErrorCode> = { 403: "forbidden", 413: "too_large", 429: "rate_limited" };
const UNKNOWN_AUTHORITY = /^UNABLE_TO_(VERIFY_LEAF|GET_ISSUER)|SELF_SIGNED/;
const errorBody = z.object({ error: z.string(), code: z.string() });

/** The team server, as a laptop sees it. Any call may be repeated. */
export interface Remote {
  pull(request: Pull): Promise<Pulled>;
  push(request: Push): Promise<Pushed>;
  merge(from: string, into: string): Promise<void>;
}

export interface Server {
  /** Without a slash at its end. */
  url: string;
  token: string;
  /** The certificate of the authority that signed the server's, where that is not a public one. */
  ca?: string;
}

function readAuthority(file: string): string {
  const text = readUserFile(file);
  if (text?.includes("-----BEGIN CERTIFICATE-----")) return text;
  throw new CortexError(
    "config",
    `sync.ca_file: ${file} ${text === undefined ? "does not exist" : "holds no PEM certificate"}`,
  );
}

/** Throws a `config` error that says what is missing or unsafe. Nothing is sent before this has passed. */
export function configuredServer({ url, token, scopes, ca_file }: Config["sync"]): Server {
  const refuse = (message: string): never => {
    throw new CortexError("config", message);
  };
  const missing = Object.entries({ URL: url, TOKEN: token, SCOPES: scopes[0] }).filter(([, value]) => !value);
  if (!url || !token || missing.length > 0) {
    const names = missing.map(([name]) => `CORTEX_SYNC_${name} (sync.${name.toLowerCase()})`);
    return refuse(
      `sync is not configured, so nothing leaves this machine: run "cortex join URL", or set ${names.join(", ")}`,
    );
  }
  const parsed = URL.canParse(url) ? new URL(url) : undefined;
  if (!parsed || !/^https?:$/.test(parsed.protocol))
    return refuse("sync.url must be a URL such as https://cortex.example.com");
  if (parsed.username || parsed.password || parsed.search || parsed.hash) {
    return refuse("sync.url cannot hold a password, a query or a fragment; the token goes in sync.token");
  }
  if (parsed.protocol === "http:" && !isLoopback(parsed.hostname)) {
    return refuse(`sync.url must use HTTPS: plain HTTP is allowed only on loopback, which ${parsed.hostname} is not`);
  }
  if (!/^[\x21-\x7e]+$/.test(token)) return refuse("sync.token holds a space or a character that no token has");
  return { url: parsed.href.replace(/\/+$/, ""), token, ca: ca_file && readAuthority(ca_file) };
}

function failure(url: string, status: number, body: unknown): CortexError {
  const said = errorBody.safeParse(body).data;
  if (status === 401)
    return new CortexError("unauthorized", `${url} does not accept sync.token: it is wrong, expired or revoked (401)`);
  if (status >= 300 && status < 400) {
    return new CortexError(
      "config",
      `${url} redirects, and the token is sent nowhere else; put the final address in sync.url`,
    );
  }
  if (status === 404 || status === 405)
    return new CortexError("config", `${url} is not a Cortex team server (${status})`);
  // Checked first because a page that is refused as invalid would be halved, and each of its rows given up.
  if (status === 400 && said?.error.startsWith("protocol:")) {
    const message = `${url} speaks another version of sync than this Cortex, which speaks version ${PROTOCOL}`;
    return new CortexError("config", `${message}; upgrade the older of the two. Changes wait here until then`);
  }
  const code = status === 400 && said?.code === "validation" ? "validation" : (CODES[status] ?? "unavailable");
  return new CortexError(code, `${url} answered ${status}${said ? `: ${said.error.slice(0, 300)}` : ""}`);
}

/** A GET, or with a body a POST. It follows no redirect. */
async function exchange({ url, token, ca }: Server, path: string, body?: string, stop?: AbortSignal) {
  const options = {
    method: body === undefined ? "GET" : "POST",
    headers: { authorization: `Bearer ${token}`, "content-type": "application/json", "user-agent": "cortex" },
    body,
    redirect: "manual" as const,
    signal: AbortSignal.any([AbortSignal.timeout(TIMEOUT_MS), ...(stop ? [stop] : [])]),
  };
  try {
    const response = await networkFetch(url + path, options, { ca });
    // A proxy's error page is no JSON; its status says enough.
    const said = await response
      .json()
      .catch((error) => (error instanceof SyntaxError ? undefined : Promise.reject(error)));
    return { status: response.status, retryAfter: Number(response.headers.get("retry-after")), said };
  } catch (error) {
    const cause = (error as Error).cause ?? error;
    const hint = UNKNOWN_AUTHORITY.test(codeOf(cause) ?? "")
      ? '; for a private authority, give its certificate to "cortex join --ca FILE"'
      : "";
    throw new CortexError("unavailable", `cannot reach ${url}: ${messageOf(cause) || codeOf(cause)}${hint}`);
  }
}

const grantSchema = tokenSchema.pick({ tenant: true, name: true, role: true, scopes: true });

/** What the server knows of the token. It also checks that both speak the same version of sync. */
export async function askGrant(server: Server, stop?: AbortSignal): Promise<z.infer<typeof grantSchema>> {
  await httpRemote(server, stop).pull({ protocol: PROTOCOL, globs: [], sources: false, cursors: [] });
  const { status, said } = await exchange(server, "/api/me", undefined, stop);
  const grant = grantSchema.safeParse(said);
  if (!grant.success) throw failure(server.url, status, said);
  return grant.data;
}

/** One request outside sync. The server's own words about a row or a role are passed on. */
export async function askServer<Reply>(
  server: Server,
  path: string,
  schema: z.ZodType<Reply>,
  body?: object,
): Promise<Reply> {
  const { status, said } = await exchange(server, path, body && JSON.stringify(body));
  const reply = status < 300 ? schema.safeParse(said) : undefined;
  if (reply?.success) return reply.data;
  const told = errorBody.safeParse(said).data;
  if (told?.code === "not_found" || told?.code === "conflict") throw new CortexError(told.code, told.error);
  throw failure(server.url, status, said);
}

export function httpRemote(server: Server, stop?: AbortSignal): Remote {
  const { url } = server;

  async function call<Reply>(path: string, request: object, schema: z.ZodType<Reply>): Promise<Reply> {
    const body = JSON.stringify(request);
    for (let attempt = 1; ; attempt++) {
      const { status, retryAfter, said } = await exchange(server, path, body, stop);
      if (status >= 200 && status < 300) {
        const reply = schema.safeParse(said);
        if (reply.success) return reply.data;
        throw new CortexError("config", `${url} is not a Cortex team server: its reply is not one of sync`);
      }
      if (![409, 429].includes(status) || attempt === MAX_ATTEMPTS) throw failure(url, status, said);
      const seconds = retryAfter || attempt / 10;
      await sleep(Math.min(seconds, MAX_WAIT_SECONDS) * 1000, undefined, { signal: stop });
    }
  }

  return {
    pull: (request) => call("/api/sync/pull", request, pulledSchema),
    push: (request) => call("/api/sync/push", request, pushedSchema),
    merge: async (from, into) => void (await call("/api/scopes/merge", { from, into }, z.unknown())),
  };
}
