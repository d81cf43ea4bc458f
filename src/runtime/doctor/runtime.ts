import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:net";
import { VERSION } from "../../config/package.js";
import { connect } from "../../plugin-kit/connect.js";
import { readRuntimeRecord } from "../../plugin-kit/record.js";
import { fail, ok, warn } from "../../system/finding.js";
import { failuresSince, type LogEntry } from "../../system/log.js";
import { DAY_MS } from "../../system/time.js";
import { isRuntimeAlive } from "../control.js";
import type { Check } from "./check.js";

/** Tries to listen, so that nothing is sent to whoever holds the port. */
async function isPortFree(host: string, port: number): Promise<boolean> {
  const probe = createServer();
  try {
    await once(probe.listen(port, host), "listening");
    await once(probe.close(), "close");
    return true;
  } catch {
    return false;
  }
}

export const runtimeCheck: Check = async ({ paths, config }) => {
  const area = "runtime";
  const restart = 'Run "cortex stop"; the next prompt starts a new one.';
  const running = await connect(paths, 2000);
  if (running) {
    const { pid, version, port } = running.record;
    const message = `version ${version} answers at ${running.url} (pid ${pid})`;
    const outdated = version !== VERSION || (config.http.port !== 0 && Number(port) !== config.http.port);
    return [
      outdated ? warn(area, `${message}, which is not what is installed or configured`, restart) : ok(area, message),
    ];
  }
  const record = readRuntimeRecord(paths);
  if (existsSync(paths.stateDir) && isRuntimeAlive(paths)) {
    return [fail(area, `the runtime (pid ${record?.pid ?? "unknown"}) is running but does not answer`, restart)];
  }
  const { host, port } = config.http;
  if (!(await isPortFree(host, port))) {
    const fix = `Stop that program, or set http.port in ${paths.configFile}.`;
    return [fail(area, `another program holds port ${port}, so Cortex cannot start; plugins send it nothing`, fix)];
  }
  if (!record) return [ok(area, "not running; a host starts it when it is needed")];
  const ended = `the runtime (pid ${record.pid}) was killed or crashed`;
  return [warn(area, ended, "None needed: the next prompt starts a new one.")];
};

export const failuresCheck: Check = ({ paths }) => {
  const byArea = new Map<string, LogEntry[]>();
  for (const entry of failuresSince(paths.log, new Date(Date.now() - DAY_MS))) {
    if (!byArea.has(entry.area)) byArea.set(entry.area, []);
    byArea.get(entry.area)?.push(entry);
  }
  if (byArea.size === 0) return [ok("failures", "none in the last 24 hours")];
  return [...byArea].map(([area, entries]) => {
    const { time, message } = entries.at(-1) as LogEntry;
    const fix = `If it recurs, correct what the message names; the whole log is ${paths.log}.`;
    return warn("failures", `${area}: ${entries.length} in the last 24 hours, last at ${time}: ${message}`, fix);
  });
};
