import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer, request } from "node:http";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { tempServer } from "../test/support/server.js";
import { createWorld } from "./harness/index.js";

const REPOSITORY = fileURLToPath(new URL("..", import.meta.url));
const SUITE = [
  "--import",
  "./e2e/conformance-node20.mjs",
  "node_modules/@modelcontextprotocol/conformance/dist/index.js",
];

/** Scenarios that are not run, by reason. docs/gateway.md lists the same. */
const EXCEPTIONS = {
  "extensions for machine and enterprise identities": /^auth\/(client-credentials-|cross-app-access-)/,
  "need the suite's own test tools": /^(tools-call-|json-schema-|elicitation-sep\d+-(defaults|enums)$)/,
  "need a session, and /mcp keeps none": /^server-sse-/,
  "/mcp announces only tools": /^(resources-|prompts-|completion-|logging-)/,
};

async function conformance(...args) {
  const world = await createWorld();
  const { code, stdout, stderr } = await world.exec(process.execPath, [...SUITE, ...args], { cwd: REPOSITORY });
  const output = stdout + stderr;
  expect(code, output).toBe(0);
  return output;
}

/** Every scenario of the installed suite, so that a new one must pass or be given a reason. */
function scenarios(side) {
  const listed = execFileSync(process.execPath, [...SUITE, "list", `--${side}`], { cwd: REPOSITORY, encoding: "utf8" });
  const names = [...listed.matchAll(/^ {2}- (\S+)/gm)].map(([, name]) => name);
  return names.filter((name) => !Object.values(EXCEPTIONS).some((pattern) => pattern.test(name)));
}

test.each(scenarios("client"))("the gateway passes the client scenario %s", async (scenario) => {
  const command = "node --import tsx e2e/conformance-client.ts";
  const output = await conformance("client", "--command", command, "--scenario", scenario, "--timeout", "120000");
  expect(output).toMatch(/Passed: [1-9]\d*\/\d+, 0 failed/);
});

test.each(scenarios("server"))("/mcp passes the server scenario %s", async (scenario) => {
  const { url, token } = await tempServer();
  // The suite cannot send a token, so this adds one and passes everything else on, the Host header too.
  const proxy = createServer((incoming, outgoing) => {
    const headers = { ...incoming.headers, authorization: `Bearer ${token}` };
    const onward = request(url + incoming.url, { method: incoming.method, headers }, (reply) => {
      reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers));
    });
    incoming.pipe(onward.on("error", () => outgoing.destroy()));
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void proxy.close());
  const address = `http://127.0.0.1:${proxy.address().port}/mcp?scope_id=conformance`;
  expect(await conformance("server", "--url", address, "--scenario", scenario)).toMatch(
    /Passed: [1-9]\d*\/\d+, 0 failed/,
  );
});
