import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import type {
  AuthorizationServerMetadata,
  OAuthClientInformationMixed,
  OAuthTokens,
} from "@modelcontextprotocol/client";
import { foreignTokenFile } from "../../config/oh-my-openagent.js";
import { resolvePaths } from "../../config/paths.js";
import type { Environment } from "../../system/environment.js";
import { attempt } from "../../system/errors.js";
import { isRecord, readJsonc, writePrivateFile } from "../../system/files.js";

/** The result of a login, with all that a refresh needs: a refresh token goes only to whoever issued it. */
export interface Grant {
  accessToken: string;
  refreshToken?: string;
  /** Epoch seconds. */
  expiresAt?: number;
  /** What was granted, and what had been asked for. */
  scope?: string;
  requestedScope?: string;
  /** The RFC 8707 indicator. */
  resource: string;
  authorizationServer: string;
  metadata?: AuthorizationServerMetadata;
  client: OAuthClientInformationMixed;
}

export interface Account {
  /** The server's name at the last login. */
  name: string;
  grant?: Grant;
  /** Scopes that the server has demanded since, for the next login to add. */
  wantedScope?: string;
  /** After a logout, OpenCode's token for the same server is not used either. */
  loggedOut?: boolean;
}

/** Waits longer than another process's refresh can take. */
const LOCK_RETRIES = { retries: 400, minTimeout: 20, maxTimeout: 100 };

/** What tokens are filed under: the address without its query, which may hold a key. */
export function resourceOf(url: string | URL): string {
  const { origin, pathname } = new URL(url);
  return origin + pathname.replace(/\/$/, "");
}

export const hasExpired = ({ expiresAt }: { expiresAt?: unknown }): boolean =>
  typeof expiresAt === "number" && expiresAt * 1000 <= Date.now();

export function tokenFields(tokens: OAuthTokens): Pick<Grant, "accessToken" | "refreshToken" | "expiresAt"> {
  return {
    accessToken: tokens.access_token,
    refreshToken: tokens.refresh_token,
    expiresAt: tokens.expires_in ? Math.floor(Date.now() / 1000 + tokens.expires_in) : undefined,
  };
}

/** `mcp-oauth.json`, which every Cortex process of the user shares. Nothing is cached, so a login counts at once. */
export class TokenStore {
  readonly file: string;
  readonly borrowedFile: string;

  constructor(env: Environment) {
    const paths = resolvePaths(env);
    this.file = join(paths.configDir, "mcp-oauth.json");
    this.borrowedFile = foreignTokenFile(env, paths);
  }

  /** By resource. */
  accounts(): Record<string, Account> {
    return (readJsonc(this.file) ?? {}) as Record<string, Account>;
  }

  account(url: string): Account | undefined {
    return this.accounts()[resourceOf(url)];
  }

  /** Changes one account while no other process can; `undefined` removes it. */
  async update(
    url: string,
    change: (account?: Account) => Account | undefined | Promise<Account | undefined>,
  ): Promise<Account | undefined> {
    const { lock } = await import("proper-lockfile");
    mkdirSync(dirname(this.file), { recursive: true, mode: 0o700 });
    // The lock is lost only if this process was suspended for long. The new tokens must still be saved, so ignore that.
    const unlock = await lock(this.file, { realpath: false, retries: LOCK_RETRIES, onCompromised: () => {} });
    try {
      const before = this.account(url);
      const after = await change(before);
      if (after !== before) {
        writePrivateFile(this.file, `${JSON.stringify({ ...this.accounts(), [resourceOf(url)]: after }, null, 2)}\n`);
      }
      return after;
    } finally {
      await unlock().catch(() => {});
    }
  }

  /**
   * An unexpired access token from OpenCode's folder, where keys are `host/resource`. Its refresh token is left
   * alone: using one that rotates would log the other program out.
   */
  borrowed(url: string): { accessToken: string; expiresAt?: number } | undefined {
    const resource = resourceOf(url);
    const isOurs = (key: string): boolean => {
      const rest = key.slice(key.indexOf("/") + 1);
      const address = /^https?:\/\//.test(rest) ? rest : `${new URL(url).protocol}//${key}`;
      return URL.canParse(address) && resourceOf(address) === resource;
    };
    // Another program's damaged file holds no usable token.
    for (const [key, entry] of Object.entries(attempt(() => readJsonc(this.borrowedFile)) ?? {})) {
      if (!isOurs(key) || !isRecord(entry) || typeof entry.accessToken !== "string" || hasExpired(entry)) continue;
      return { accessToken: entry.accessToken, expiresAt: Number(entry.expiresAt) || undefined };
    }
    return undefined;
  }
}
