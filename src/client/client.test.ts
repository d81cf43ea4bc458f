import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { inspect, promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { tempCli } from "../../test/support/cli.js";
import { tempDir, tempHome, tempRepo } from "../../test/support/home.js";
import { tempServer } from "../../test/support/server.js";
import { PACKAGE_ROOT } from "../config/package.js";
import { writeRuntimeRecord } from "../runtime/control.js";
import { writeBinding } from "../scope/binding.js";
import { findCheckout } from "../scope/checkout.js";
import { CortexClient, MissingScopeError, projectScope } from "./public.js";

const FACT = { title: "Staging", content: "The staging database listens on port 6543." };

/** Some other program on loopback, and the requests that it got. */
async function stranger(answer) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push({ url: request.url, headers: request.headers });
    answer(response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  const { port } = server.address();
  return { port, url: `http://127.0.0.1:${port}`, requests };
}

test("it finds the local runtime by itself, and saves, recalls, revises and retires", async () => {
  const client = new CortexClient({ env: (await tempServer()).env });
  const saved = await client.save("a", FACT);
  expect(saved).toMatchObject({ ...FACT, status: "created", scope_id: "a" });
  const source = { source_id: "1", content: "Backups of staging run at dawn." };
  expect(await client.addSources("a", [source])).toEqual({ added: 1, existing: 0 });

  expect((await client.search("a", "staging", { kind: "source" })).hits).toMatchObject([source]);
  expect((await client.context("a", "Which port does the staging database use?")).content).toContain("6543");
  expect(await client.search("b", `staging ${"x ".repeat(2e6)}`)).toMatchObject({ hits: [], scope: { known: false } });

  await expect(client.updateMemory("b", saved.id, { title: "Other" })).rejects.toMatchObject({ code: "not_found" });
  await client.updateMemory("a", saved.id, { title: "Ports" });
  await expect(client.updateMemory("a", saved.id, { title: "Late", expected_revision: 1 })).rejects.toMatchObject({
    code: "conflict",
    details: { current: { title: "Ports" } },
  });
  expect(await client.listMemories("a")).toEqual([await client.getMemory(saved.id)]);
  await client.retireMemory(saved.id);
  expect(await client.listMemories("a")).toEqual([]);
});

test("the built client starts a runtime, in a process where no native module can load", async () => {
  const { env, json } = tempCli();
  const run = (code) =>
    promisify(execFile)(process.execPath, ["--input-type=module", "-e", code], {
      cwd: PACKAGE_ROOT,
      env: { ...env, NODE_OPTIONS: "--no-addons" },
    });
  await expect(run(`new (await import("better-sqlite3")).default(":memory:")`)).rejects.toThrow(/addon/i);

  await run(`
    import { CortexClient } from "cortex-context/client";
    const client = new CortexClient();
    await Promise.all(["a", "b"].map((scope) => client.save(scope, ${JSON.stringify(FACT)})));`);
  expect((await json(["search", "staging", "--scope", "b"])).hits).toMatchObject([FACT]);
});

test("requests that have been answered are not kept in memory", async () => {
  const { env } = await tempServer();
  const code = `
    import { setTimeout as sleep } from "node:timers/promises";
    import { CortexClient } from "cortex-context/client";
    const client = new CortexClient();
    const send = (body) => client.request("POST", "/api/recall", body).then(() => new WeakRef(body));
    const sent = [];
    for (let n = 0; n < 20; n++) sent.push(await send({ scope_id: "a", query: "staging" }));
    for (let n = 0; n < 3; n++) await sleep(100).then(() => gc());
    console.log(sent.filter((body) => body.deref()).length);`;
  const args = ["--expose-gc", "--input-type=module", "-e", code];
  expect((await promisify(execFile)(process.execPath, args, { cwd: PACKAGE_ROOT, env })).stdout).toBe("0\n");
});

test("a URL takes its own token, and the client never shows it", async () => {
  const { url, token, env } = await tempServer();
  const client = new CortexClient({ env: { CORTEX_URL: `${url}/`, CORTEX_TOKEN: `${token}\n` } });
  expect((await client.save("a", FACT)).status).toBe("created");
  expect(inspect(client, { depth: 9, showHidden: true })).not.toContain(token);
  await expect(new CortexClient({ url, token: "wrong" }).search("a", "x")).rejects.toMatchObject({
    code: "unauthorized",
  });
  expect(() => new CortexClient({ url, env })).toThrow(/needs a token/);
});

test.each([" ", "localhost:7438", "ftp://localhost", "http://me:secret@localhost"])("%j is no URL for it", (url) => {
  expect(() => new CortexClient({ url, token: "t" })).toThrow(/^the Cortex URL must be like/);
});

test("a program that holds the runtime's port is told no token and no text", async () => {
  const { env, paths } = tempHome();
  const other = await stranger((response) => response.end("{}"));
  writeRuntimeRecord(paths, { host: "127.0.0.1", port: other.port, token: "secret", challenge: "c", proof: "p" });
  await expect(new CortexClient({ env, start: false }).save("a", FACT)).rejects.toMatchObject({ code: "unavailable" });
  expect(other.requests.map(({ url, headers }) => [url, headers.authorization])).toEqual([["/health", undefined]]);
});

test.each([
  ["a redirect", (response) => response.writeHead(307, { location: "/elsewhere" }).end(), "unavailable"],
  ["a proxy's page", (response) => response.writeHead(502).end("<html>"), "unavailable"],
  ["a login page", (response) => response.end("<html>"), "unavailable"],
  ["a dropped connection", (response) => response.destroy(), "unavailable"],
])("%s is a CortexError", async (_name, answer, code) => {
  const { url, requests } = await stranger(answer);
  await expect(new CortexClient({ url, token: "t" }).search("a", "x")).rejects.toMatchObject({ code });
  expect(requests).toHaveLength(1);
});

test("the deadline and the caller's signal both end a request that gets no answer", async () => {
  const client = new CortexClient({ url: (await stranger(() => {})).url, token: "t" });
  await expect(client.search("a", "x", { timeoutMs: 50 })).rejects.toMatchObject({ code: "timeout" });
  await expect(client.search("a", "x", { signal: AbortSignal.abort("enough") })).rejects.toBe("enough");
  await expect(client.search("a", "x", { signal: AbortSignal.timeout(20) })).rejects.toThrow(/aborted/);
});

test("the deadline covers the start of the runtime, and a failed start gives its reason", async () => {
  const startedBy = (code, timeoutMs?) =>
    new CortexClient({ env: tempHome().env, command: [process.execPath, "-e", code], timeoutMs }).search("a", "x");
  await expect(startedBy("setTimeout(() => {}, 1000)", 50)).rejects.toMatchObject({ code: "timeout" });
  await expect(startedBy("console.error('the port is taken'); process.exit(1)")).rejects.toThrow(/port is taken/);
});

test.each([undefined, null, "", " \n", 7])("the scope %j is refused before any request", async (scope) => {
  const { url, requests } = await stranger((response) => response.end("{}"));
  const client = new CortexClient({ url, token: "t" });
  await expect(client.save(scope, FACT)).rejects.toThrow(MissingScopeError);
  await expect(client.listMemories(scope)).rejects.toThrow(MissingScopeError);
  expect(requests).toEqual([]);
});

test("a folder's scope is the variable, a binding or a network remote, and never its path", () => {
  const repo = tempRepo("git@git.example:team/shop.git");
  expect(projectScope(repo, {})).toBe("git:git.example/team/shop");
  writeBinding(findCheckout(repo), "bound");
  expect(projectScope(repo, {})).toBe("bound");
  expect(projectScope(repo, { CORTEX_SCOPE_ID: " mine " })).toBe("mine");
  expect(() => projectScope(repo, { CORTEX_SCOPE_ID: "" })).toThrow(MissingScopeError);
  for (const folder of [tempDir(), tempRepo(), tempRepo("C:/repos/shop"), tempRepo("/srv/shop.git")]) {
    expect(() => projectScope(folder, {})).toThrow(MissingScopeError);
  }
});
