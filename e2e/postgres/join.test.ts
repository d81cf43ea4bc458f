// Joining, and sync through a TLS proxy whose certificate comes from a private authority.
import { once } from "node:events";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { createServer } from "node:https";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { tempCli } from "../../test/support/cli.js";
import { privateAuthority } from "./certificates.js";
import { clusterForFile, tempTeamServer } from "./support.js";

const cluster = clusterForFile();
const scope_id = "team/app";

async function behindProxy(name = "IP:127.0.0.1") {
  const server = await tempTeamServer(await cluster.createDatabase());
  const { file, cert, key } = privateAuthority(name);
  const passed = [];
  const proxy = createServer({ cert, key }, (outer, reply) => {
    passed.push(outer.url);
    const inner = request(server.url + outer.url, { method: outer.method, headers: outer.headers }, (answer) =>
      answer.pipe(reply.writeHead(answer.statusCode, answer.headers)),
    );
    outer.pipe(inner.on("error", () => reply.destroy()));
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void proxy.close().closeAllConnections());
  return { ...server, url: `https://127.0.0.1:${proxy.address().port}`, ca: file, passed };
}

const configOf = (cli) => join(cli.home, "cortex/config.jsonc");

test("two laptops join with one command each, and sync by hand and by the runtime", async () => {
  const { url, ca, member } = await behindProxy();
  const [ada, ben] = [tempCli({ scope_id }), tempCli({ scope_id, sync: { every_seconds: 0.2 } })];
  writeFileSync(configOf(ada), `// mine\n${readFileSync(configOf(ada), "utf8")}`, { mode: 0o644 });
  await ada.json(["save", "Package manager", "We use pnpm"]);
  for (const [name, cli] of Object.entries({ ada, ben })) {
    const { token } = await member({ name, role: "review", scopes: ["team/*"] });
    const { stdout } = await cli.run(["join", `${url}/`, "--token", token, "--ca", ca]);
    expect(stdout).toContain(`Joined acme at ${url} as ${name}, with the role review.`);
    expect(stdout).not.toContain(token);
  }
  expect(readFileSync(configOf(ada), "utf8")).toMatch(/^\/\/ mine\n/);
  expect(statSync(configOf(ada)).mode & 0o777).toBe(0o600);
  expect(await ada.json(["sync"])).toMatchObject({ pushed: 1 });
  expect((await ben.run(["ensure"])).code).toBe(0);
  await vi.waitUntil(async () => (await ben.json(["search", "pnpm"])).hits.length === 1, {
    timeout: 60_000,
    interval: 500,
  });

  const renewed = await member({ scopes: ["*"] });
  expect(await ada.json(["join", url, "--token", renewed.token])).toMatchObject({ scopes: ["team/*"] });
});

test("a join that fails says why and writes nothing, and no token goes to a server that is not verified", async () => {
  const [server, misnamed] = [await behindProxy(), await behindProxy("DNS:cortex.example.com")];
  const { token } = await server.member();
  const cli = tempCli({ scope_id });
  const before = readFileSync(configOf(cli), "utf8");
  async function expectRefusal(reason, url, secret, ...more) {
    const { code, stderr } = await cli.run(["join", url, "--token", secret, ...more]);
    expect([code > 0, stderr]).toEqual([true, expect.stringContaining(reason)]);
  }
  await expectRefusal("--ca FILE", server.url, token);
  await expectRefusal("--ca FILE", server.url, token, "--ca", misnamed.ca);
  await expectRefusal("altnames", misnamed.url, token, "--ca", misnamed.ca);
  await expectRefusal("no PEM certificate", server.url, token, "--ca", configOf(cli));
  expect([...server.passed, ...misnamed.passed]).toEqual([]);
  await expectRefusal("wrong, expired or revoked", server.url, "cxt_wrong", "--ca", server.ca);
  await expectRefusal("covers every scope", server.url, token, "--ca", server.ca);
  expect(readFileSync(configOf(cli), "utf8")).toBe(before);
});
