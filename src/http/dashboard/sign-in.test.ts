import { afterEach, expect, test, vi } from "vitest";
import { apiAt, tempServer } from "../../../test/support/server.js";

const MINUTE = 60_000;
afterEach(() => vi.useRealTimers());

async function setUp() {
  const server = await tempServer();
  const newCode = () => server.dashboardLink().split("=")[1];
  const redeem = (code, headers?) => apiAt(server.url, code)("POST", "/api/dashboard/session", undefined, headers);
  return { ...server, newCode, redeem, session: async () => apiAt(server.url, (await redeem(newCode())).body.session) };
}

function wait(ms) {
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + ms });
}

test("a code opens nothing itself, and gives one session however many race for it", async () => {
  const { url, newCode, redeem } = await setUp();
  const code = newCode();
  expect((await apiAt(url, code)("GET", "/api/scopes")).status).toBe(401);
  expect((await redeem(code, { origin: "http://127.0.0.1:1" })).status).toBe(403);
  const replies = await Promise.all([1, 2, 3].map(() => redeem(code)));
  expect(replies.map(({ status }) => status).sort()).toEqual([201, 401, 401]);
  expect(replies.map(({ headers }) => headers.get("set-cookie"))).toEqual([null, null, null]);
});

test("a session reads and reviews, but runs no hook or tool and makes no other way in", async () => {
  const api = await (await setUp()).session();
  expect((await api("GET", "/api/scopes")).status).toBe(200);
  for (const path of ["/api/hooks/codex", "/mcp?scope_id=a", "/api/dashboard/links", "/api/dashboard/session"])
    expect([path, (await api("POST", path, {})).status]).toEqual([path, 401]);
});

test("a code lasts ten minutes, and a session twelve hours from its last use", async () => {
  const { newCode, redeem, session } = await setUp();
  const [early, late, api] = [newCode(), newCode(), await session()];
  wait(9 * MINUTE);
  expect((await redeem(early)).status).toBe(201);
  wait(2 * MINUTE);
  expect((await redeem(late)).status).toBe(401);
  for (const [hours, status] of [
    [11, 200],
    [11, 200],
    [13, 401],
  ]) {
    wait(hours * 60 * MINUTE);
    expect((await api("GET", "/api/dashboard")).status).toBe(status);
  }
});

test("only the built files are served", async () => {
  const { url } = await setUp();
  for (const name of ["..%2F..%2Fcli%2Fmain.js", "absent.js", "%00.js"])
    expect((await fetch(`${url}/assets/${name}`)).status).toBe(404);
});
