import { resolve } from "node:path";
import { loadConfig } from "../../config/load.js";
import { listScopes } from "../../memory/scopes.js";
import { coversEveryScope, splitGlobs, syncedScopes } from "../../scope/glob.js";
import { CortexError } from "../../system/errors.js";
import { readUserFile, writePrivateFile } from "../../system/files.js";
import { type Cli, type CommandGroup, type Output, orStdin } from "../command.js";

const CHECK_MS = 15_000;
const SHOWN_SCOPES = 20;

interface JoinOptions {
  token?: string;
  scopes?: string[];
  ca?: string;
}

async function tokenFor(cli: Cli, given = cli.env.CORTEX_SYNC_TOKEN): Promise<string> {
  if (given) return (await orStdin(given)).trim();
  const { password } = await import("@clack/prompts");
  const typed = cli.interactive && (await password({ message: "Your token", output: process.stderr }));
  if (typeof typed === "string") return typed.trim();
  throw new CortexError(
    "invalid_request",
    "give your token with --token, or `--token -` to read it from standard input",
  );
}

/** Keeps the file's other settings and its comments. It now holds a token, so only its owner may read it. */
async function writeSettings(file: string, settings: object): Promise<void> {
  const { json } = await import("../../hosts/setup/json-edit.js");
  let text = readUserFile(file) ?? "{}\n";
  for (const [key, value] of Object.entries(settings)) {
    text = value === undefined ? json.remove(text, ["sync", key], file) : json.set(text, ["sync", key], value, file);
  }
  writePrivateFile(file, text);
}

async function join(cli: Cli, url: string, options: JoinOptions): Promise<Output> {
  const { askGrant, configuredServer } = await import("../../replication/sync/remote.js");
  const { sync } = loadConfig(cli.env).config;
  const token = await tokenFor(cli, options.token);
  const isSameServer = sync.url?.replace(/\/+$/, "") === url.trim().replace(/\/+$/, "");
  const ca_file = options.ca ? resolve(options.ca) : isSameServer ? sync.ca_file : undefined;
  const server = configuredServer({ ...sync, url: url.trim(), token, ca_file, scopes: ["*"] });
  const grant = await askGrant(server, AbortSignal.timeout(CHECK_MS));

  // Someone who only renews a token has already chosen what may leave.
  const chosen = options.scopes?.flatMap(splitGlobs) ?? (isSameServer ? sync.scopes : []);
  if (chosen.length === 0 && coversEveryScope(grant.scopes)) {
    const example = "--scopes 'git:github.com/acme/*'";
    throw new CortexError(
      "invalid_request",
      `this token covers every scope, so say which may leave this machine, as in ${example}`,
    );
  }
  const scopes = chosen.length > 0 ? chosen : grant.scopes;
  const local = (await listScopes((await cli.cortex()).ledger)).map(({ scope_id }) => scope_id);
  const matching = local.filter(syncedScopes(scopes));
  await writeSettings(cli.paths.configFile, { url: server.url, token, scopes, ca_file });

  for (const name of ["URL", "TOKEN", "SCOPES", "CA_FILE"].map((key) => `CORTEX_SYNC_${key}`)) {
    if (cli.env[name]) cli.progress(`warning: ${name} is set, and overrides the file; unset it`);
  }
  const lines = [
    `Joined ${grant.tenant} at ${server.url}${grant.name && ` as ${grant.name}`}, with the role ${grant.role}.`,
    `Wrote ${cli.paths.configFile}. Scopes that match ${scopes.join(", ")} now sync; this machine has ${matching.length}.`,
    ...matching.slice(0, SHOWN_SCOPES).map((scopeId) => `  ${scopeId}`),
    'The runtime syncs by itself; "cortex sync" does it now.',
  ];
  return { json: { ...grant, url: server.url, scopes, config: cli.paths.configFile }, text: lines.join("\n") };
}

export const joinCommands: CommandGroup = (program) => {
  program
    .command("join <url>")
    .description("check a team server and your token, and write the settings for sync")
    .option("--token <token>", "`-` reads standard input; on a terminal, leave it out to be asked")
    .option("--scopes <globs...>", "the scopes that may leave this machine; by default, the token's")
    .option("--ca <file>", "the certificate of a private authority that signed the server's")
    .examples("cortex join https://cortex.example.com", "cortex join https://cortex.internal --ca acme-root.pem")
    .run(join);
};
