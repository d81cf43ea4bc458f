import { createInterface } from "node:readline";
import type { Viewpoint } from "../../gateway/catalog.js";
import type { LoginStatus } from "../../gateway/oauth/accounts.js";
import type { LoginUser } from "../../gateway/oauth/login.js";
import { TokenStore } from "../../gateway/oauth/tokens.js";
import { HOST_PROFILES } from "../../hosts/registry.js";
import { type Cli, type CliCommand, type CommandGroup, integer, type Output, table } from "../command.js";

interface LoginOptions {
  serverUrl?: string;
  clientId?: string;
  scopes?: string[];
  callbackPort?: number;
  browser: boolean;
}

function viewpointOf(cli: Cli): Viewpoint {
  const { checkout, config } = cli.project();
  return { env: cli.env, root: checkout.root, config, hosts: HOST_PROFILES };
}

async function list(cli: Cli): Promise<Output> {
  const { overview } = await import("../../gateway/overview.js");
  const { servers, problems } = overview(viewpointOf(cli));
  for (const problem of problems) cli.progress(`warning: ${problem}`);
  const rows = servers.map(({ name, tier, state, reason, pids, file, target }) => [
    name,
    tier,
    pids.length > 0 ? `${state} (pid ${pids.join(", ")})` : state,
    file ?? "built in",
    [target, reason && `(${reason.replace(/\s+/g, " ")})`].filter(Boolean).join(" "),
  ]);
  return { json: servers, text: table([["NAME", "TIER", "STATE", "FILE", "SERVER"], ...rows]) };
}

async function openBrowser({ env }: Cli, url: URL): Promise<void> {
  if (env.SSH_CONNECTION && !env.BROWSER) return;
  const { default: open } = await import("open");
  const browser = await open(url.href, env.BROWSER ? { app: { name: env.BROWSER } } : {});
  // If no browser opens, the user still has the address, which was printed.
  browser.on("error", () => {});
}

const statusLine = ({ name, url, state, scope, expires_at }: LoginStatus): string =>
  [`${name} (${url}): ${state.replace("-", " ")}`, scope && `scopes ${scope}`, expires_at && `token ends ${expires_at}`]
    .filter(Boolean)
    .join("; ");

async function logIn(cli: Cli, name: string, options: LoginOptions): Promise<Output> {
  const { findRemote, loginStatus } = await import("../../gateway/oauth/accounts.js");
  const { login } = await import("../../gateway/oauth/login.js");
  const launch = findRemote(viewpointOf(cli), name, options.serverUrl);
  if (launch.oauth) {
    const { clientId, scopes, callbackPort = launch.oauth.callbackPort } = options;
    const client = clientId && clientId !== launch.oauth.clientId ? { clientId, clientSecret: undefined } : {};
    const scope = scopes?.join(" ").replaceAll(",", " ") ?? launch.oauth.scope;
    launch.oauth = { ...launch.oauth, ...client, scope, callbackPort };
  }
  const store = new TokenStore(cli.env);
  const input = createInterface({ input: process.stdin });
  const user: LoginUser = {
    say: (message) => cli.progress(message),
    visit(url, paste) {
      cli.progress(`Open this address to log in to ${name}:\n\n${url}\n`);
      cli.progress(
        "If your browser is on another machine, its last page will not load: paste that page's address here.",
      );
      input.removeAllListeners("line").on("line", (line) => line.trim() && paste(line.trim()));
      if (options.browser) openBrowser(cli, url).catch(() => cli.progress("No browser could be opened."));
    },
  };
  try {
    await login(name, launch, store, user);
  } finally {
    input.close();
    process.stdin.destroy();
  }
  const { readCatalog } = await import("../../gateway/catalog.js");
  const { forgetStart } = await import("../../gateway/last-start.js");
  for (const server of readCatalog(viewpointOf(cli)).servers) if (server.id === name) forgetStart(cli.paths, server);
  const status = loginStatus(store, name, launch.url);
  return { json: status, text: statusLine(status) };
}

async function logOut(cli: Cli, name: string, { serverUrl }: { serverUrl?: string }): Promise<Output> {
  const { addressOf, logout } = await import("../../gateway/oauth/accounts.js");
  const removed = await logout(new TokenStore(cli.env), name, addressOf(viewpointOf(cli), name, serverUrl));
  return { json: { name, removed }, text: removed ? `Logged out of ${name}.` : `${name} was not logged in.` };
}

async function status(cli: Cli, name: string | undefined, { serverUrl }: { serverUrl?: string }): Promise<Output> {
  const { addressOf, loginStatus } = await import("../../gateway/oauth/accounts.js");
  const store = new TokenStore(cli.env);
  if (name !== undefined) {
    const one = loginStatus(store, name, addressOf(viewpointOf(cli), name, serverUrl));
    return { json: one, text: statusLine(one) };
  }
  const all = Object.entries(store.accounts()).map(([url, account]) => loginStatus(store, account.name, url));
  return { json: all, text: all.map(statusLine).join("\n") || "No server has a login." };
}

export const gatewayCommands: CommandGroup = (program) => {
  const mcp = program.commands.find((command) => command.name() === "mcp") as CliCommand;
  mcp.command("list").description("show the gateway's servers: tier, state and file").run(list);

  const oauth = mcp.command("oauth").description("log in to MCP servers, for all hosts at once");
  const serverUrl = ["--server-url <url>", "the server's address, if it is not configured under this name"] as const;
  oauth
    .command("login <name>")
    .description("authorize Cortex in a browser")
    .option(...serverUrl)
    .option("--client-id <id>", "a client that is registered already")
    .option("--scopes <scope...>", "the scopes to ask for")
    .option("--callback-port <port>", "the loopback port of the redirect, in place of a free one", integer)
    .option("--no-browser", "only print the address")
    .examples("cortex mcp oauth login tracker --server-url https://mcp.example.com/mcp")
    .run(logIn);
  oauth
    .command("logout <name>")
    .description("forget a server's tokens")
    .option(...serverUrl)
    .run(logOut);
  oauth
    .command("status [name]")
    .description("show one login, or all")
    .option(...serverUrl)
    .run(status);
};
