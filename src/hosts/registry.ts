import type { HostProfile } from "../pipeline/host-profile.js";
import { claudeCode } from "./claude-code/index.js";
import { codex } from "./codex/index.js";
import { copilot } from "./copilot/index.js";
import { gemini } from "./gemini/index.js";
import type { Host } from "./host.js";
import { openClaw } from "./openclaw/index.js";
import { openCode } from "./opencode/index.js";
import { pi } from "./pi/index.js";
import { qwen } from "./qwen/index.js";

/** In the order in which they are listed to the user. Where a command needs a default, it is the first. */
export const HOSTS: readonly [Host, ...Host[]] = [claudeCode, codex, openCode, openClaw, gemini, qwen, copilot, pi];

export const HOST_PROFILES: readonly HostProfile[] = HOSTS.flatMap((host) => host.profiles);
