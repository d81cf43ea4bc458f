import { expect } from "vitest";
import { tempServer } from "../../test/support/server.js";

/** Writes into one scope, and fails the test if that is refused. */
export const poster = (api, scope_id) => async (path, body) => {
  const reply = await api("POST", `/api/${path}`, { scope_id, ...body });
  expect(reply.status, reply.body.error).toBeLessThan(300);
  return reply.body;
};

/** A local server, with ways to write into one scope. */
export async function serverWith(scope_id) {
  const server = await tempServer();
  const post = poster(server.api, scope_id);
  return { ...server, post, save: (title, content, more = {}) => post("observations", { title, content, ...more }) };
}
