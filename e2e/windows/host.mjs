// Stands in for a host on Windows, since none starts under Wine: it runs installed commands over real pipes.
import { spawn, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

/** A hook with `args` is started as it is, and one without through the shell. */
function runHook({ command, args, payload }) {
  const options = { input: JSON.stringify(payload), encoding: "utf8", shell: !args };
  const { status, stdout, stderr } = spawnSync(command, args ?? [], options);
  return { status, stdout, stderr };
}

function isAlive(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** Calls tools in turn. With `killsServer` it then kills the command, and watches the ids that the last result lists. */
async function useServer({ command, args, calls, killsServer }) {
  const child = spawn(command, args, { stdio: ["pipe", "pipe", "inherit"] });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  let id = 0;
  const send = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const ask = async (method, params) => {
    send({ id: ++id, method, params });
    for (;;) {
      const message = JSON.parse((await lines.next()).value);
      if (message.id === id) return message.result ?? message.error;
    }
  };
  const clientInfo = { name: "stand-in", version: "1" };
  await ask("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo });
  send({ method: "notifications/initialized" });
  const results = [];
  for (const call of calls) results.push((await ask("tools/call", call)).content.map(({ text }) => text).join("\n"));
  if (!killsServer) {
    child.stdin.end();
    return { results };
  }
  const pids = JSON.parse(/\[[\d,]+\]/.exec(results.at(-1))?.[0] ?? "[]");
  const before = pids.filter(isAlive);
  child.kill("SIGKILL");
  for (let tries = 0; tries < 200 && pids.some(isAlive); tries++) await sleep(100);
  return { results, before, after: pids.filter(isAlive) };
}

const { hooks, server } = JSON.parse(readFileSync(0, "utf8"));
console.log(JSON.stringify(server ? await useServer(server) : hooks.map(runHook)));
