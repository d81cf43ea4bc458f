// `search` and `context` while the runtime is up. It has the settings, the database and the model open, so it does all
// of the work. Whatever is unusual or goes wrong is left to the full program, which alone words errors.
import { parseArgs } from "node:util";
import { VERSION } from "../config/package.js";
import { resolvePaths } from "../config/paths.js";
import { connect } from "../plugin-kit/connect.js";
import { CHALLENGE_HEADER } from "../plugin-kit/record.js";
import type { Answer, LookUpRequest } from "../runtime/look-up.js";
import { printable, printableJson } from "../text/printable.js";

const [FLAG, VALUE] = [{ type: "boolean" }, { type: "string" }] as const;
const OPTIONS = { json: FLAG, scope: VALUE, explain: FLAG, limit: VALUE, type: VALUE, "max-bytes": VALUE };

/** The runtime refuses what is not a number. */
const integer = (text?: string): number | undefined =>
  text === undefined ? undefined : Number(/^\d{1,15}$/.exec(text)?.[0]);

async function ask(args: readonly string[]): Promise<(Answer & { asJson?: boolean }) | undefined> {
  const { values, positionals } = parseArgs({ args: [...args], options: OPTIONS, allowPositionals: true });
  const [command, ...words] = positionals;
  if ((command !== "search" && command !== "context") || words.length === 0) return undefined;
  const runtime = await connect(resolvePaths(process.env));
  if (runtime?.record.version !== VERSION) return undefined;

  const { scope, limit, "max-bytes": maxBytes, ...options } = values;
  const question = { ...options, command, query: words.join(" "), limit: integer(limit), maxBytes: integer(maxBytes) };
  const variables = Object.entries(process.env).filter(([name]) => /^(CORTEX_|XDG_|HOME$)/.test(name));
  const env = Object.fromEntries(variables) as Record<string, string>;
  const body = { question, scope, env, directory: process.cwd() } as LookUpRequest;
  const headers = { [CHALLENGE_HEADER]: runtime.record.challenge };
  return { ...(await runtime.call<Answer>("POST", "/look-up", { body, headers })), asJson: values.json };
}

/** Prints the runtime's answer, or says that there is none. */
export async function answeredByRuntime(args: readonly string[]): Promise<boolean> {
  const answer = await ask(args).catch(() => undefined);
  if (!answer) return false;
  for (const remark of answer.remarks) process.stderr.write(`${printable(remark)}\n`);
  const shown = answer.asJson ? printableJson(JSON.stringify(answer.json, null, 2)) : printable(answer.text);
  process.stdout.write(`${shown}\n`);
  return true;
}
