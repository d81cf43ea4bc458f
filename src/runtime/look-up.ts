// What `cortex search` and `cortex context` print. The runtime works it out while it is up, and else the command does.
import { z } from "zod";
import { describeHit } from "../client/tools.js";
import { recallBudget } from "../config/sections/recall.js";
import { describeEmpty } from "../memory/scope-names.js";
import { asUser } from "../memory/user-scope.js";
import { describeExplanation, describeLeftOut } from "../recall/describe.js";
import { besideUserScope } from "../recall/user-scope.js";
import type { Project } from "../scope/project.js";
import type { Cortex } from "./cortex.js";

const KEYWORD_MODE = 'Keyword mode: no embedding model is in use. "cortex model pull" adds search by meaning.';

const common = { query: z.string(), json: z.boolean().optional() };

export const lookUpRequestSchema = z.object({
  question: z.discriminatedUnion("command", [
    z.strictObject({
      ...common,
      command: z.literal("search"),
      limit: z.number().optional(),
      type: z.string().optional(),
      explain: z.boolean().optional(),
    }),
    z.strictObject({ ...common, command: z.literal("context"), maxBytes: z.number().optional() }),
  ]),
  scope: z.string().optional(),
  directory: z.string(),
  /** Those of the command's variables that decide its settings. */
  env: z.record(z.string(), z.string()),
});

export type LookUpRequest = z.output<typeof lookUpRequestSchema>;
export type Question = LookUpRequest["question"];

export interface Answer {
  json: unknown;
  text: string;
  /** Lines for stderr. */
  remarks: string[];
}

/** For the person only: it includes the user's own scope. */
export async function lookUp(cortex: Cortex, project: Project, question: Question): Promise<Answer> {
  const searcher = besideUserScope(cortex.searcher, cortex.recall, cortex.config.recall.max_bytes);
  const ledger = asUser(cortex.ledger);
  const { scope_id } = project.scope;
  const request = { scope_id, query: question.query, directory: project.checkout.root };
  if (question.command === "context") {
    const max_bytes = question.maxBytes ?? recallBudget(project.config);
    const context = await searcher.context(ledger, { ...request, max_bytes });
    return {
      json: context,
      text: context.content || (await describeEmpty(ledger, project, context.scope)),
      remarks: [],
    };
  }
  const { limit, type, explain } = question;
  const found = await searcher.search(ledger, { ...request, limit, type, explain });
  const hits = found.hits.flatMap((hit) => [
    describeHit(hit),
    ...(hit.explanation ? [describeExplanation(hit.score, hit.explanation)] : []),
  ]);
  const lines = hits.length > 0 ? hits : [await describeEmpty(ledger, project, found.scope)];
  return {
    json: found,
    text: [...lines, ...(found.left_out ?? []).map(describeLeftOut)].join("\n"),
    remarks: found.mode === "keyword" && !question.json ? [KEYWORD_MODE] : [],
  };
}
