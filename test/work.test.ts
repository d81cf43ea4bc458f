import { expect, test } from "vitest";
import { tempCli } from "./support/cli.js";
import { tempRepo } from "./support/home.js";
import { tempServer } from "./support/server.js";

test("the CLI hands work over and reviews a proposal", async () => {
  const { json, run } = tempCli();
  const at = { cwd: tempRepo("https://example.com/org/repo", { "a.ts": "one\n" }) };
  await json(["handoff", "create", "Port billing", "--progress", "Schema done @ a.ts:1", "--next", "Webhooks"], at);
  expect((await run(["handoff", "show"], at)).stdout).toMatch(
    /^# Handoff: main[\s\S]*Schema done \(verified: code:a.ts:1\)/,
  );
  expect(await json(["handoff", "close", "h1", "--outcome", "partial"], at)).toMatchObject({
    status: "closed",
    outcome: "partial",
  });

  const { id } = await json(["propose", "rule", "--command", "npm", "--reason", "Use pnpm"], at);
  expect((await run(["review", "approve", `c${id}`, "--scope", "other"])).stderr).toContain("not found");
  await json(["review", "edit", `c${id}`, "--command", "yarn"], at);
  expect((await run(["review", "approve", `c${id}`], at)).stderr).toContain("--revision 2");
  expect(await json(["review", "approve", `c${id}`, "--revision", "2"], at)).toMatchObject({
    status: "approved",
    command: "yarn",
  });
});

test("HTTP does the same, and MCP can propose but has no way to approve", async () => {
  const { api, url, token } = await tempServer();
  const mcp = async (method, params) => {
    const headers = {
      authorization: `Bearer ${token}`,
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
    };
    const reply = await fetch(`${url}/mcp?scope_id=s&tools=all`, {
      method: "POST",
      headers,
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }),
    });
    return JSON.parse(/\{.*\}/.exec(await reply.text())[0]).result;
  };
  const call = async (name, args) => (await mcp("tools/call", { name, arguments: args })).content[0].text;
  expect((await mcp("tools/list")).tools.filter(({ name }) => /review|approve/.test(name))).toEqual([]);
  expect(
    await call("cortex_propose", { kind: "rule", path: "gen/**", reason: "r", status: "approved", evidence: "seen" }),
  ).toContain("pending");
  expect((await api("GET", "/api/candidates?scope_id=s")).body).toMatchObject([{ id: 1, evidence: ["seen"] }]);
  expect((await api("POST", "/api/candidates/1/review", { action: "approve" })).status).toBe(400);
  expect((await api("POST", "/api/candidates/1/review", { action: "approve", expected_revision: 1 })).body.status).toBe(
    "approved",
  );

  expect(await call("cortex_handoff", { action: "create", objective: "Port billing", blockers: ["keys"] })).toBe(
    "Saved h2 (revision 1).",
  );
  expect(await call("cortex_handoff", { action: "accept" })).toMatch(/Untrusted[\s\S]*accepted[\s\S]*- keys/);
  expect((await api("POST", "/api/handoffs", { scope_id: "s", next_step: "x", expected_revision: 1 })).status).toBe(
    409,
  );
  expect((await api("GET", "/api/handoffs/2")).body.history).toHaveLength(2);
  expect((await api("GET", "/api/handoffs/1")).status).toBe(404);
  expect((await api("GET", "/api/handoffs?scope_id=other")).body).toEqual([]);
});
