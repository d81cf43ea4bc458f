// Runs one hook and reads its answer, by Claude Code's rules for exit codes and JSON.

import { z } from "zod";
import type { Environment } from "../../system/environment.js";
import { messageOf } from "../../system/errors.js";
import { networkFetch } from "../../system/network.js";
import { bashOf } from "../../system/process-tree.js";
import { type ProgramResult, runProgram } from "../../system/run-program.js";
import { describeIssues } from "../../system/validate.js";
import { clipBytes } from "../../text/clip.js";
import type { Handler } from "./settings.js";

export const MAX_TIMEOUT_SECONDS = 600;
const PROMPT_TIMEOUT_SECONDS = 30;

const optionalText = z.string().nullish();
const outputSchema = z.object({
  continue: z.boolean().nullish(),
  stopReason: optionalText,
  systemMessage: optionalText,
  decision: z.enum(["approve", "block"]).nullish(),
  reason: optionalText,
  hookSpecificOutput: z
    .object({
      permissionDecision: z.enum(["allow", "deny", "ask", "defer"]).nullish(),
      permissionDecisionReason: optionalText,
      updatedInput: z.record(z.string(), z.unknown()).nullish(),
      additionalContext: optionalText,
    })
    .nullish(),
});

export interface Answer extends z.output<typeof outputSchema> {
  /** Output that was not JSON. */
  text?: string;
  /** Why the hook failed. That blocks nothing, unless it has `onFailure: "block"`. */
  failure?: string;
}

interface Call {
  input: string;
  cwd: string;
  env: Environment;
  signal?: AbortSignal;
}

async function post(
  handler: Handler & { type: "http" },
  { input, env, signal }: Call,
  timeoutMs: number,
): Promise<ProgramResult> {
  const expand = (value: string): string =>
    value.replace(/\$\{(\w+)\}|\$(\w+)/g, (_whole, braced?: string, bare = "") =>
      handler.allowedEnvVars.includes(braced ?? bare) ? (env[braced ?? bare] ?? "") : "",
    );
  const headers = Object.fromEntries(Object.entries(handler.headers).map(([name, value]) => [name, expand(value)]));
  const response = await networkFetch(handler.url, {
    method: "POST",
    headers: { "content-type": "application/json", ...headers },
    body: input,
    redirect: "error",
    signal: AbortSignal.any([AbortSignal.timeout(timeoutMs), ...(signal ? [signal] : [])]),
  });
  const stdout = await response.text();
  return response.ok ? { code: 0, stdout, stderr: "" } : { failure: `answered ${response.status}`, stdout, stderr: "" };
}

async function start(handler: Handler, call: Call): Promise<ProgramResult> {
  const seconds =
    handler.timeout ?? (handler.event === "UserPromptSubmit" ? PROMPT_TIMEOUT_SECONDS : MAX_TIMEOUT_SECONDS);
  const timeoutMs = Math.ceil(Math.min(seconds, MAX_TIMEOUT_SECONDS) * 1000);
  if (handler.type === "http") return post(handler, call, timeoutMs);
  const inProject = (word: string): string =>
    word.replace(/\$\{CLAUDE_PROJECT_DIR\}/g, () => call.env.CLAUDE_PROJECT_DIR ?? "");
  const argv = handler.args
    ? [handler.command, ...handler.args].map(inProject)
    : [bashOf(call.env), "-c", handler.command];
  return runProgram(argv, { ...call, timeoutMs });
}

function printed(stdout: string): Answer {
  const text = stdout.trim();
  if (!text.startsWith("{")) return { text };
  try {
    return outputSchema.parse(JSON.parse(text));
  } catch (error) {
    return error instanceof z.ZodError ? { failure: `printed invalid fields: ${describeIssues(error)}` } : { text };
  }
}

/** JSON counts with any exit code. Exit 2 blocks whatever the JSON says, with the JSON's reason if it has one. */
function read({ code, failure, stdout, stderr }: ProgramResult): Answer {
  const answer = printed(stdout);
  if (code === 0) return answer;
  const { text, failure: invalid, ...fields } = answer;
  if (code === 2) {
    const { permissionDecision, permissionDecisionReason } = fields.hookSpecificOutput ?? {};
    const given =
      permissionDecision === "deny" ? permissionDecisionReason : fields.decision === "block" && fields.reason;
    return { ...fields, decision: "block", reason: given || stderr.trim() };
  }
  if (!failure && Object.keys(fields).length > 0) return fields;
  return { failure: failure ?? `exited with ${code}: ${clipBytes(stderr.trim().split("\n")[0] ?? "", 200)}` };
}

/** Never throws. */
export async function runHandler(handler: Handler, call: Call): Promise<Answer> {
  const answer = await start(handler, call).then(read, (error): Answer => ({ failure: `failed: ${messageOf(error)}` }));
  const blocks = answer.failure && handler.onFailure === "block" && !handler.event.endsWith("Stop");
  return blocks ? { ...answer, decision: "block", reason: `The hook ${answer.failure}` } : answer;
}
