import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { tempCortex, tempDir, tempHome, writeFiles } from "../../../test/support/home.js";
import { loadConfig, projectConfigFile } from "../../config/load.js";
import { trustFiles } from "../../config/trust.js";
import { listScopes } from "../../memory/scopes.js";
import { syncStatus } from "../../memory/sync/status.js";
import { pullSchema } from "../../model/sync.js";
import { validate } from "../../system/validate.js";
import { configuredServer } from "./remote.js";
import { runSync } from "./sync.js";

const settings = (url, more = {}) => ({ url, token: "cxt_dummy", scopes: ["team/*"], sources: false, ...more });
const IDLE = { scopes: [], more: false };

/** Answers each request with the next of `replies`, and then with the last. */
async function scripted(...replies) {
  const paths = [];
  const server = createServer((request, response) => {
    const [status, body, headers] = replies[paths.push(request.url) - 1] ?? replies.at(-1);
    response.writeHead(status, headers).end(typeof body === "string" ? body : JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return { url: `http://127.0.0.1:${server.address().port}`, paths, ledger: (await tempCortex()).ledger };
}

// These only parse: nothing is sent.
test.for(["https://cortex.example", "http://localhost:7438", "http://127.0.0.2", "http://[::1]:1/base"])(
  "%s may be used",
  (url) => {
    expect(configuredServer(settings(`${url}/`)).url).toBe(url);
  },
);

test.for([
  ["http://cortex.example", "HTTPS"],
  ["http://localhost.example", "HTTPS"],
  ["http://127.0.0.1.example", "HTTPS"],
  ["http://localhost@cortex.example", "password"],
  ["cortex.example:7438", "must be a URL"],
  [undefined, "CORTEX_SYNC_URL"],
])("%s is refused", ([url, message]) => {
  expect(() => configuredServer(settings(url))).toThrow(message);
});

test("without scopes nothing is synced", () => {
  expect(() => configuredServer(settings("https://cortex.example", { scopes: [] }))).toThrow("CORTEX_SYNC_SCOPES");
});

test("not even a trusted project sets sync", () => {
  const { env, paths } = tempHome();
  const root = writeFiles(tempDir(), {
    ".cortex/config.jsonc": { sync: settings("https://cortex.example", { sources: true }) },
  });
  trustFiles(paths, root, [projectConfigFile(root)]);
  const { config, warnings } = loadConfig(env, root);
  expect(config.sync).toEqual(loadConfig(env).config.sync);
  expect(warnings).toHaveLength(4);
});

test.for([
  [[307, "", { location: "/elsewhere" }], "redirects"],
  [[401, { error: "no", code: "unauthorized" }], "expired or revoked"],
  [[200, "<html>Sign in to the Wi-Fi</html>"], "not a Cortex team server"],
  // What version 1 of the server says.
  [
    [
      400,
      { error: "protocol: the two sides speak different versions of sync; upgrade the older one", code: "validation" },
    ],
    "speaks version 2; upgrade the older of the two",
  ],
  [[502, "<html>Bad gateway</html>"], "answered 502"],
])("a failure is explained and recorded: %j", async ([reply, message]) => {
  const { url, paths, ledger } = await scripted(reply, [200, IDLE]);
  await expect(runSync(ledger, settings(url))).rejects.toThrow(message);
  expect(paths).toEqual(["/api/sync/pull"]);
  expect((await syncStatus(ledger, settings(url))).last_error).toContain(message);
  await runSync(ledger, settings(url));
  expect(await syncStatus(ledger, settings(url))).not.toHaveProperty("last_error");
});

test("a request over the rate limit is sent again", async () => {
  const { url, paths, ledger } = await scripted([429, {}, { "retry-after": "0.01" }], [200, IDLE]);
  await runSync(ledger, settings(url));
  expect(paths).toHaveLength(2);
});

test("a server cannot write outside the globs, and an entry that cannot be read is reported", async () => {
  const source = {
    type: "source",
    uuid: crypto.randomUUID(),
    source_id: "s",
    content: "text",
    session_id: null,
    author: null,
    occurred_at: "2026-01-01",
  };
  const entry = (scope_id, entries) => ({ scope_id, access: "read", page: { entries, pulled: "1.1", newest: "1.1" } });
  const scopes = [entry("private/app", [source]), entry("team/app", [{ type: "hologram", uuid: "u" }])];
  const { url, ledger } = await scripted([200, { scopes, more: false }]);
  expect((await runSync(ledger, settings(url))).refused).toMatchObject([
    { by: "laptop", entity: "hologram", uuid: "u" },
  ]);
  expect(await listScopes(ledger)).toEqual([]);
});

test("pages that never advance end the run", async () => {
  const { url, ledger } = await scripted([200, { scopes: [], more: true }]);
  await expect(runSync(ledger, settings(url))).rejects.toThrow("do not advance");
});

test("a laptop of another version is told which side to upgrade", () => {
  const first = { globs: ["team/*"], sources: false, cursors: [{ scope_id: "team/app", pulled: null, witness: null }] };
  expect(() => validate(pullSchema, { ...first, protocol: 1 })).toThrow(/^protocol: .* upgrade Cortex on this laptop/);
  expect(() => validate(pullSchema, { ...first, protocol: 3 })).toThrow(/^protocol: .* upgrade Cortex on the server/);
});
