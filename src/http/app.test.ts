import { request } from "node:http";
import { describe, expect, test } from "vitest";
import { tempHome } from "../../test/support/home.js";
import { apiAt, tempServer } from "../../test/support/server.js";
import { startLocalServer } from "./local-server.js";
import { localRoutes } from "./routes/index.js";

const memory = { title: "t", content: "c", project: "p" };

/** Sends only the head of a request, and resolves with the status of the reply. */
const statusOf = (url, options) =>
  new Promise((resolve, reject) => {
    const sent = request(url, options, (reply) => {
      resolve(reply.statusCode);
      sent.destroy();
    });
    sent.on("error", reject).flushHeaders();
  });

describe("the token", () => {
  test("is needed for every route but /health, and for unknown ones", async () => {
    const { url, runtime, token, api } = await tempServer();
    const anonymous = apiAt(url);
    for (const { method, path } of [...localRoutes(runtime), { method: "GET", path: "/api/nothing" }]) {
      const { status, body, headers } = await anonymous(method, path.replace("{id}", "1"), undefined, {
        authorization: "Bearer wrong",
      });
      expect([path, status, body.code, headers.get("www-authenticate")]).toEqual([
        path,
        401,
        "unauthorized",
        'Bearer realm="cortex"',
      ]);
    }
    expect(await anonymous("GET", "/health")).toMatchObject({ status: 200, body: { status: "ok" } });
    expect(
      (await anonymous("GET", "/api/sessions", undefined, { authorization: "Bearer wrong", "x-api-key": token }))
        .status,
    ).toBe(200);
    expect((await api("GET", "/api/me")).status).toBe(404);
    expect((await api("PUT", "/api/prompts", {})).status).toBe(405);
  });

  test("--no-auth opens the older data routes and no others, on loopback only", async () => {
    const api = apiAt((await tempServer({}, { noAuth: true })).url, "ignored");
    expect((await api("POST", "/api/observations", memory)).status).toBe(201);
    for (const path of ["/api/hooks/codex", "/api/recall", "/api/observations/1/purge", "/mcp"]) {
      expect((await api("POST", path, {})).status).toBe(401);
    }
    await expect(startLocalServer(tempHome({ http: { host: "0.0.0.0" } }).env, { noAuth: true })).rejects.toThrow(
      /loopback only/,
    );
  });

  test("the proof is given only for the right challenge", async () => {
    const { api } = await tempServer();
    expect(
      (await api("GET", "/health", undefined, { "x-cortex-challenge": "guess" })).headers.has("x-cortex-proof"),
    ).toBe(false);
  });
});

describe("pages", () => {
  const origin = "https://app.example.com";

  test("an allowed origin gets its preflight and its headers, and still needs the token", async () => {
    const anonymous = apiAt((await tempServer({ http: { allowed_origins: [origin] } })).url);
    for (const [method, status] of [
      ["OPTIONS", 204],
      ["GET", 401],
    ]) {
      const reply = await anonymous(method, "/api/sessions", undefined, { origin });
      expect([reply.status, reply.headers.get("access-control-allow-origin"), reply.headers.get("vary")]).toEqual([
        status,
        origin,
        "Origin",
      ]);
    }
  });

  test.each(["https://app.example.com.evil.test", "null", "*"])("a request from %s does not run", async (foreign) => {
    const { api } = await tempServer({ http: { allowed_origins: [origin, "*"] } });
    const reply = await api("POST", "/api/observations", memory, { origin: foreign });
    expect([reply.status, reply.headers.has("access-control-allow-origin")]).toEqual([403, false]);
    expect((await api("GET", "/api/observations")).body).toEqual([]);
  });

  test("a foreign Host is refused", async () => {
    const { url } = await tempServer();
    expect(await statusOf(`${url}/health`, { headers: { host: "127.0.0.1.evil.test" } })).toBe(403);
    expect(await statusOf(`${url}/health`, { headers: { host: "localhost:7438" } })).toBe(200);
  });
});

describe("limits", () => {
  test.each([
    ["/api/observations", 1],
    ["/mcp?scope_id=s", 1],
    ["/api/sources", 16],
    ["/api/hooks/codex", 16],
  ])("%s refuses more than %i MiB before the body is sent", async (path, mib) => {
    const { url, token } = await tempServer();
    const headers = { authorization: `Bearer ${token}`, "content-length": mib * 2 ** 20 + 1 };
    expect(await statusOf(url + path, { method: "POST", headers })).toBe(413);
  });

  test("a memory and a source are measured in bytes, and a long query is trimmed", async () => {
    const { api } = await tempServer();
    const save = async (content) => (await api("POST", "/api/observations", { ...memory, content })).status;
    const append = async (content) =>
      (await api("POST", "/api/sources", { scope_id: "p", sources: [{ source_id: "a", content }] })).status;
    expect([await save("é".repeat(32_768)), await save("é".repeat(32_769))]).toEqual([201, 413]);
    expect([await append("é".repeat(131_073)), await append("é".repeat(131_072))]).toEqual([413, 200]);
    expect((await api("POST", "/api/context", { scope_id: "p", query: "word ".repeat(150_000) })).status).toBe(200);
  });
});

test("the OpenAPI document describes every route", async () => {
  const { api, runtime } = await tempServer();
  const { paths } = (await api("GET", "/api/openapi.json")).body;
  for (const { method, path, summary } of localRoutes(runtime))
    expect(paths[path][method.toLowerCase()].summary).toBe(summary);
  expect(paths["/api/sources"].post.requestBody.content["application/json"].schema.required).toContain("sources");
});
