import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { connect } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { tempDir } from "../../test/support/home.js";
import { networkFetch, proxyFor } from "./network.js";

async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return server.address().port;
}

test.each([
  ["https://a.example", "", true],
  ["http://127.8.0.1:7438", "", false],
  ["http://localhost", "", false],
  ["http://[::1]", "", false],
  ["https://a.example", "*", false],
  ["https://git.corp.example", "x, .Corp.example", false],
  ["https://corp.example", "*.corp.example", false],
  ["https://git.corp.example", "x corp.example", false],
  ["https://notcorp.example", "corp.example,", true],
  ["https://a.example", "a.example:443", false],
  ["https://a.example:8443", "a.example:443", true],
  ["https://10.2.3.4", "10.0.0.0/8", false],
  ["https://11.2.3.4", "10.0.0.0/8,2.3.4,10.0.0.0/99", true],
  ["https://[fd00::1]", "fd00::/8", false],
  ["https://[fd00::1]", "[fd00::1]:443", false],
])("%s with NO_PROXY=%s takes the proxy: %s", (url, NO_PROXY, taken) => {
  const env = { https_proxy: "proxy.example:3128", HTTP_PROXY: "proxy.example:3128", NO_PROXY };
  expect(proxyFor(new URL(url), env)).toBe(taken ? "http://proxy.example:3128/" : undefined);
});

test("a proxy that cannot be used is named without its password", () => {
  const use = () => proxyFor(new URL("https://a.example"), { HTTPS_PROXY: "socks5://me:hush@proxy.example" });
  expect(use).toThrow(/^HTTPS_PROXY must name(?!.*hush)/);
});

test("requests pass the proxy with its password, by a tunnel for TLS, and loopback goes direct", async () => {
  const [key, cert] = ["key", "cert"].map((name) => join(tempDir(), name));
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=team.test";
  execFileSync("openssl", [...request.split(" "), "-keyout", key, "-out", cert], { stdio: "ignore" });
  const ca = readFileSync(cert, "utf8");
  const echo = async (incoming, reply) => reply.end(`${incoming.headers["x-a"]} ${await text(incoming)}`);
  const secure = await listen(createSecureServer({ key: readFileSync(key), cert: ca }, echo));
  const plain = await listen(createServer(echo));
  const seen = [];
  const note = ({ method, url, headers }) => seen.push([method, url, headers["proxy-authorization"]]);
  const proxy = createServer((incoming, reply) => {
    note(incoming);
    reply.writeHead(307, { location: `http://127.0.0.1:${plain}/` }).end();
  }).on("connect", (incoming, socket) => {
    note(incoming);
    onTestFinished(() => void socket.destroy());
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    const onward = connect(secure, "127.0.0.1").on("error", () => {});
    socket
      .on("error", () => {})
      .pipe(onward)
      .pipe(socket);
  });
  const env = { HTTP_PROXY: `http://me:p%40ss@127.0.0.1:${await listen(proxy)}` };
  const init = { method: "POST", headers: new Headers({ "x-a": "1" }), body: new URLSearchParams({ b: "2" }) };

  const response = await networkFetch("https://team.test/", init, { env, ca });
  expect(response).toBeInstanceOf(Response);
  expect(await response.text()).toBe("1 b=2");
  expect(await (await networkFetch("http://plain.test/x", init, { env })).text()).toBe("1 b=2");
  const basic = `Basic ${btoa("me:p@ss")}`;
  expect(seen).toEqual([
    ["CONNECT", "team.test:443", basic],
    ["POST", "http://plain.test/x", basic],
  ]);
  await expect(networkFetch("https://team.test/", {}, { env })).rejects.toMatchObject({
    cause: { code: "DEPTH_ZERO_SELF_SIGNED_CERT" },
  });
});

test("a proxy's refusal is named", async () => {
  const proxy = createServer().on("connect", (_incoming, socket) => socket.end("HTTP/1.1 407 Who\r\n\r\n"));
  const env = { HTTPS_PROXY: `127.0.0.1:${await listen(proxy)}` };
  await expect(networkFetch("https://team.test/", {}, { env })).rejects.toThrow(
    "the proxy refused the connection (407)",
  );
});
