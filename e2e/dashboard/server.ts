import { expect } from "vitest";
import { tempServer } from "../../test/support/server.js";

/** A local server, with ways to write into one scope that fail the test if they are refused. */
export async function serverWith(scope_id) {
  const server = await tempServer();
  const post = async (path, body) => {
    const reply = await server.api("POST", `/api/${path}`, { scope_id, ...body });
    expect(reply.status, reply.body.error).toBeLessThan(300);
    return reply.body;
  };
  return { ...server, post, save: (title, content, more = {}) => post("observations", { title, content, ...more }) };
}
