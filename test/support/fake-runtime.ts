import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { writeRuntimeRecord } from "../../src/runtime/control.js";

export const FAKE_TOKEN = 'tok"en$(`x`)\\';

/**
 * A loopback server that the home's runtime record points to. `answer(request)` gives the reply to a hook event: an
 * object, raw text, or `undefined` for none ever. `health` is `proof`, `foreign` for another program, or `silent`.
 */
export async function fakeRuntime(paths, answer, health = "proof") {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const request = { url: incoming.url, headers: incoming.headers, body: await text(incoming) };
    requests.push(request);
    if (request.url === "/health") {
      const proves = health === "proof" && request.headers["x-cortex-challenge"] === "the-challenge";
      if (health !== "silent") response.writeHead(200, proves ? { "x-cortex-proof": "the-proof" } : {}).end("{}");
      return;
    }
    if (!request.url.startsWith("/api/hooks/")) return void response.writeHead(404).end("{}");
    const reply = await answer(request);
    if (reply !== undefined) response.end(typeof reply === "string" ? reply : JSON.stringify(reply));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  // Whoever stops the runtime signals the pid in its record, which must not be the test's own.
  const standIn = spawn("sleep", ["600"]);
  onTestFinished(() => {
    standIn.kill();
    server.closeAllConnections();
    server.close();
  });
  const secrets = { token: FAKE_TOKEN, challenge: "the-challenge", proof: "the-proof" };
  const identity = { pid: String(standIn.pid), version: "0.0.0", mode: "foreground" };
  writeRuntimeRecord(paths, { ...identity, ...secrets, host: "127.0.0.1", port: String(port) });
  return { port, requests };
}
