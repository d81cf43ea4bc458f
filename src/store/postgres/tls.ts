// `sslmode` and `sslrootcert` as libpq reads them. The driver has no `prefer` or `allow`, and verifies under `require`.
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type pg from "pg";

const PARAMETERS = ["ssl", "sslmode", "sslrootcert", "sslcert", "sslkey"];

/** The ways to connect that the URL allows, in the order in which to try them. */
export function waysToConnect(url: string, env: NodeJS.ProcessEnv = process.env): pg.ClientConfig[] {
  const [address = "", query = ""] = url.split(/\?(.*)/s);
  const given = new URLSearchParams(query);
  const setting = (name: string): string | undefined => given.get(name) || env[`PG${name.toUpperCase()}`] || undefined;
  const read = (file?: string): Buffer | undefined => (file === undefined ? undefined : readFileSync(file));

  const usualRoot = join(env.HOME ?? homedir(), ".postgresql", "root.crt");
  const root = setting("sslrootcert") ?? (existsSync(usualRoot) ? usualRoot : undefined);
  const implied = root === "system" ? "verify-full" : given.get("ssl") === "true" ? "require" : "prefer";
  const mode = setting("sslmode") ?? implied;
  if (root === "system" && mode !== "verify-full") throw new Error("sslrootcert=system needs sslmode=verify-full");
  if (root === undefined && mode === "verify-ca") throw new Error("sslmode=verify-ca needs sslrootcert");

  const tls = mode !== "disable" && {
    ca: read(root === "system" ? undefined : root),
    cert: read(setting("sslcert")),
    key: read(setting("sslkey")),
    rejectUnauthorized: root !== undefined || mode === "verify-full",
    ...(mode !== "verify-full" && { checkServerIdentity: () => undefined }),
  };
  const modes = new Map([
    ["disable", [false]],
    ["allow", [false, tls]],
    ["prefer", [tls, false]],
    ["require", [tls]],
    ["verify-ca", [tls]],
    ["verify-full", [tls]],
  ]);
  const ways = modes.get(mode);
  if (!ways) throw new Error(`sslmode must be one of ${[...modes.keys()].join(", ")}`);
  // The driver would let these overrule `ssl`.
  const rest = query.split("&").filter((pair) => !PARAMETERS.includes(pair.split("=")[0] as string));
  return ways.map((ssl) => ({ connectionString: `${address}?${rest.join("&")}`, ssl }));
}
