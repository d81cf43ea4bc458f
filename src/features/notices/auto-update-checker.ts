import { join } from "node:path";
import { z } from "zod";
import { textOrEmpty } from "../../config/host-settings.js";
import { VERSION } from "../../config/package.js";
import type { Effect } from "../../pipeline/effects.js";
import type { HookEvent } from "../../pipeline/events.js";
import type { Hook, HookContext } from "../../pipeline/hook.js";
import { digest } from "../../pipeline/session/progress.js";
import { writePrivateFile } from "../../system/files.js";
import { networkFetch } from "../../system/network.js";
import { DAY_MS } from "../../system/time.js";

const TIMEOUT_MS = 5000;

const release = z.object({ version: z.string().regex(/^v?\d{1,9}\.\d{1,9}\.\d{1,9}(?:[-+][\w.+-]{1,40})?$/) });

/** A pre-release is never announced. */
function isNewer(version: string): boolean {
  const numbers = (text: string): string => /\d+\.\d+\.\d+/.exec(text)?.[0] ?? "";
  const order = numbers(version).localeCompare(numbers(VERSION), "en", { numeric: true });
  return !/^[^+]*-/.test(version) && (order > 0 || (order === 0 && VERSION.includes("-")));
}

async function newestAt(url: string): Promise<string> {
  const response = await networkFetch(url, { signal: AbortSignal.timeout(TIMEOUT_MS) });
  if (!response.ok) throw new Error(`update.url answered ${response.status}`);
  const parsed = release.safeParse(await response.json());
  if (!parsed.success) throw new Error('update.url gave no "version" such as 1.2.3');
  return parsed.data.version;
}

/** Never waits for the network: what a check finds is shown at a later event. */
function check({ session }: HookEvent, { config, paths, log }: HookContext): Effect<"notify">[] {
  const { url } = config.update;
  if (!url || session.subagent) return [];
  const file = join(paths.cacheDir, `update-${digest(url)}`);
  const [checkedAt, version = ""] = textOrEmpty(file).split(" ");
  if (!(Math.abs(Date.now() - Number(checkedAt)) < DAY_MS)) {
    // Written first, so that an address that fails is not asked at every event.
    writePrivateFile(file, `${Date.now()} ${version}`);
    newestAt(url)
      .then((newest) => writePrivateFile(file, `${Date.now()} ${newest}`))
      .catch((error) => log.failure("update check", error));
  }
  if (!version || !isNewer(version)) return [];
  return [
    { type: "notify", once: `update:${version}`, message: `Cortex ${version} is available; this is ${VERSION}.` },
  ];
}

export const autoUpdateChecker: Hook = {
  name: "auto-update-checker",
  tier: "core",
  summary: "Asks `update.url` once a day for the newest version, and says when there is one. It installs nothing.",
  liveOnly: true,
  optIn: { key: "update.url", enabled: (config) => config.update.url !== undefined },
  on: { SessionStart: check, Stop: check },
};
