import { readFileSync, statSync } from "node:fs";
import { expect, test } from "vitest";
import { machine, textOf } from "../../../test/gateway/machine.js";
import { listen, mcpHandler, protectedServer } from "../../../test/gateway/remote.js";
import { findRemote, loginStatus, logout } from "./accounts.js";
import { login } from "./login.js";
import { TokenStore } from "./tokens.js";

const browser = { visit: (url) => void fetch(url), say() {} };

async function setUp(options, entry) {
  const remote = await protectedServer(options);
  const m = machine();
  m.servers({ s: { type: "http", url: remote.url, ...entry } });
  const store = new TokenStore(m.env);
  const gateway = m.gateway();
  return {
    m,
    remote,
    store,
    logIn: (user = browser) => login("s", findRemote(m.viewpoint(), "s"), store, user),
    call: async (tool_name = "hello", through = gateway) => textOf(await through.call({ mcp_name: "s", tool_name })),
  };
}

test.each([true, false])("a call names the command, and works after it (RFC 9728: %s)", async (describesItself) => {
  const { remote, store, logIn, call } = await setUp({ describesItself });
  await expect(call()).rejects.toThrow(`run: cortex mcp oauth login s --server-url ${remote.url}`);
  await logIn();
  expect(await call()).toBe("hello");
  expect(statSync(store.file).mode & 0o777).toBe(0o600);
  expect(loginStatus(store, "s", remote.url).state).toBe("logged-in");
  expect(await logout(store, "s", remote.url)).toBe(true);
  expect(JSON.parse(readFileSync(store.file, "utf8"))).toEqual({});
  await expect(call()).rejects.toThrow("needs a login");
});

test("a configured client and its scopes are used", async () => {
  const { remote, logIn } = await setUp({}, { oauth: { clientId: "configured", scopes: ["a", "b"] } });
  await logIn();
  expect(remote.authorizations).toMatchObject([
    { client_id: "configured", scope: "a b", code_challenge_method: "S256" },
  ]);
});

test("an answer with another state is refused, and the right one may be pasted", async () => {
  const { logIn, call } = await setUp();
  let forged: Response;
  await logIn({
    say() {},
    async visit(url, paste) {
      const address = (await fetch(url, { redirect: "manual" })).headers.get("location");
      forged = await fetch(address.replace(/state=./, "state=!"));
      paste(address);
    },
  });
  expect(forged.status).toBe(400);
  expect(await call()).toBe("hello");
});

test("a refusal by the user is reported and stores nothing", async () => {
  const { store, logIn } = await setUp();
  const visit = (url, paste) =>
    paste(`http://127.0.0.1/callback?error=access_denied&state=${url.searchParams.get("state")}`);
  await expect(logIn({ visit, say() {} })).rejects.toThrow("access_denied");
  expect(store.accounts()).toEqual({});
});

test("a 401 refreshes once; an outage keeps the tokens, and a dead grant asks for a login", async () => {
  const { m, remote, store, logIn, call } = await setUp();
  await logIn();
  await call();
  remote.access.clear();
  expect(await Promise.all([call(), call(), call("hello", m.gateway())])).toEqual(["hello", "hello", "hello"]);
  expect(remote.refreshes).toBe(1);

  await store.update(remote.url, (account) => ({ ...account, grant: { ...account.grant, expiresAt: 1 } }));
  remote.tokenStatus = 503;
  await expect(call()).rejects.toThrow("could not be refreshed");
  remote.tokenStatus = 200;
  expect([await call(), remote.refreshes]).toEqual(["hello", 2]);

  remote.access.clear();
  remote.refresh.clear();
  for (const _attempt of [1, 2]) await expect(call()).rejects.toThrow("needs a login");
  expect(remote.refreshes).toBe(3);
});

test("a server that refuses the new token too costs one refresh", async () => {
  const { remote, logIn, call } = await setUp();
  await logIn();
  remote.refusesAll = true;
  await expect(call()).rejects.toThrow("needs a login");
  expect(remote.refreshes).toBe(1);
});

test("a 403 steps up at the next login, but not for a scope that was asked for already", async () => {
  const { remote, logIn, call } = await setUp();
  await logIn();
  await expect(call("write")).rejects.toThrow(/scopes "write".*cortex mcp oauth login s/);
  await logIn();
  expect(await call("write")).toBe("write");
  await expect(call("never")).rejects.toThrow("cortex mcp oauth login");
  await logIn();
  await expect(call("never")).rejects.toThrow("denied (403) although");
  expect(remote.authorizations.map(({ scope }) => scope)).toEqual(["read", "read write", "read write never"]);
});

test("a login steps up a bounded number of times", async () => {
  const { remote, logIn } = await setUp();
  remote.moreScopes = true;
  await expect(logIn()).rejects.toThrow("after 3 authorizations");
  expect(remote.authorizations).toHaveLength(3);
});

test("a token goes to no other resource, whatever its name or redirects", async () => {
  const { m, remote, store, logIn } = await setUp();
  const { grant } = await logIn().then(() => store.account(remote.url));
  const seen = [];
  const handler = mcpHandler();
  const { origin } = await listen((request) => {
    seen.push(request.headers.get("authorization"));
    return handler.fetch(request);
  });
  const redirecting = await listen(() => Response.redirect(`${origin}/mcp`, 307));
  for (const url of [`${origin}/other`, redirecting.origin]) await store.update(url, () => ({ name: "x", grant }));
  m.servers({ s: { url: `${origin}/mcp` }, r: { url: redirecting.origin } });
  await m.gateway().load("s");
  await expect(m.gateway().load("r")).rejects.toThrow(/redirect/i);
  expect(new Set(seen)).toEqual(new Set([null]));
});

test("OpenCode's token is used while it lasts, and its file is never changed", async () => {
  const { m, remote, store, call } = await setUp();
  remote.access.set("theirs", { scope: "read" });
  const entry = (expiresAt) => ({ accessToken: "theirs", refreshToken: "r", expiresAt });
  m.write(".config/opencode/mcp-oauth.json", { [`127.0.0.1/${remote.url}`]: entry(1), "127.0.0.1/mcp": entry(4e9) });
  await expect(call()).rejects.toThrow("needs a login");
  for (const key of [`127.0.0.1/${remote.url}`, remote.url.slice("http://".length)]) {
    m.write(".config/opencode/mcp-oauth.json", { [key]: entry(4e9) });
    expect(await call()).toBe("hello");
  }
  const before = readFileSync(store.borrowedFile, "utf8");
  await logout(store, "s", remote.url);
  await expect(call()).rejects.toThrow("needs a login");
  expect([readFileSync(store.borrowedFile, "utf8"), remote.refreshes]).toEqual([before, 0]);
});

test("no login over plain HTTP to another machine", async () => {
  const m = machine();
  const launch = findRemote(m.viewpoint(), "far", "http://mcp.invalid/mcp");
  await expect(login("far", launch, new TokenStore(m.env), browser)).rejects.toThrow("must use https");
});

test.each([
  [{ clientId: "configured" }, "localhost"],
  [{ clientId: "configured", callbackHost: "127.0.0.1" }, "127.0.0.1"],
  [{}, "127.0.0.1"],
])("with %j the browser returns to %s", async (oauth, host) => {
  const { remote, logIn, call } = await setUp({}, { oauth });
  await logIn();
  expect(new URL(remote.authorizations[0].redirect_uri)).toMatchObject({ hostname: host, pathname: "/callback" });
  expect(await call()).toBe("hello");
});

test("authServerMetadataUrl replaces the discovery", async () => {
  let metadata = {};
  const { origin } = await listen(() => Response.json(metadata));
  const { remote, logIn, call } = await setUp({}, { oauth: { authServerMetadataUrl: `${origin}/own` } });
  await expect(logIn()).rejects.toThrow("oauth.authServerMetadataUrl gave no");
  const usual = await (await fetch(`${remote.origin}/.well-known/oauth-authorization-server`)).json();
  metadata = { ...usual, authorization_endpoint: `${usual.authorization_endpoint}?tenant=own` };
  await logIn();
  expect(remote.authorizations).toMatchObject([{ tenant: "own" }]);
  remote.access.clear();
  expect(await call()).toBe("hello");
});
