import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { ContextResult } from "../../src/recall/types.js";
import type { Fts5 } from "../recall/baseline.js";
import { mean, type Run } from "../recall/report.js";
import { type Question, Ranks, sessionBaseline } from "./ranks.js";

export const PRINTABLE = ["issues", "titles", "instructed", "foreign", "everyday", "errors", "commands"];

const INSTRUCTIONS = "Keep it short. Do not run any tools or edit files, and cite your sources.";

interface Queries {
  issues: Question[];
  errors: Question[];
  commands: Question[];
  everyday: string[];
}

const holds = ({ items }: ContextResult, { relevant }: Question): boolean =>
  items.some(({ session_id = "" }) => relevant.includes(session_id));

/** `scopes` hold the imported transcripts. `print` names the set whose contexts are printed. */
export async function measureSessions(run: Run, scopes: readonly string[], print?: string): Promise<void> {
  const { server, folder, mode, report } = run;
  const { issues, errors, commands, everyday }: Queries = JSON.parse(
    readFileSync(join(folder, "queries.json"), "utf8"),
  );
  const add = (measure: string, values: readonly (number | boolean)[]): void =>
    report.add({ measure: `${measure} (${values.length})`, mode, value: mean(values.map(Number)) });

  async function contextsOf(set: string, questions: readonly Question[]): Promise<ContextResult[]> {
    const contexts: ContextResult[] = [];
    for (const question of questions) {
      const context = await server.context(question.scope, question.query);
      contexts.push(context);
      if (set !== print) continue;
      const verdict = question.relevant.length === 0 ? "" : holds(context, question) ? ", related" : ", MISSED";
      console.log(`\n> ${question.query.split("\n")[0]} (${question.scope}${verdict})\n${context.content}`);
    }
    return contexts;
  }
  async function told(set: string, what: string, questions: readonly Question[]): Promise<void> {
    const contexts = await contextsOf(set, questions);
    const held = contexts.map((context, index) => holds(context, questions[index] as Question));
    const bytes = contexts.map((context) => context.content_bytes);
    add(`${what}: the context holds a related session`, held);
    add(`${what}: its mean bytes`, bytes);
  }
  async function quiet(set: string, what: string, queries: readonly string[], where: readonly string[]): Promise<void> {
    const questions = where.flatMap((scope) => queries.map((query) => ({ scope, query, relevant: [] })));
    const empty = (await contextsOf(set, questions)).map(({ status }) => status === "empty");
    add(`The context is empty for ${what}`, empty);
  }

  const baselines = new Map<string, Fts5>();
  const requests = new Map<string, string[]>();
  for (const scope of scopes) {
    const sources = await server.conversation(scope);
    baselines.set(scope, sessionBaseline(sources));
    const asked = sources.flatMap(({ author, content }) => (author === "user" ? content : []));
    // The data set wraps each task in a template, which a user's prompt would not have.
    const tasks = asked.map((content) => content.replace(/^[\s\S]*?problem_statement: */, ""));
    requests.set(scope, tasks);
  }
  const titles = issues.map((issue) => ({ ...issue, query: issue.query.split("\n")[0] as string }));
  for (const [what, questions] of Object.entries({ "An issue": issues, "Its title alone": titles })) {
    const ranks = new Ranks(run);
    for (const question of questions) await ranks.ask(question, baselines.get(question.scope) as Fts5);
    ranks.report(what);
  }
  await told("issues", "An issue", issues);
  await told("titles", "Its title alone", titles);
  const instructed = titles.map((title) => ({
    ...title,
    query: `${title.query.replace(/\.?$/, ".")} ${INSTRUCTIONS}`,
  }));
  await told("instructed", "Its title with instructions", instructed);

  const size = (scope: string): number => requests.get(scope)?.length ?? 0;
  const [largest = "", ...smaller] = scopes.toSorted((a, b) => size(b) - size(a));
  const issuesOutside = (scope: string): string[] => issues.flatMap((each) => (each.scope === scope ? [] : each.query));
  const tasks = smaller.flatMap((scope) => requests.get(scope) ?? []);
  await quiet("foreign", "another repository's issue", issuesOutside(largest), [largest]);
  await quiet("foreign", "another repository's task", tasks, [largest]);
  const titlesOutside = titles.flatMap((each) => (each.scope === largest ? [] : each.query));
  const firstLines = tasks.map((task) => task.split("\n")[0] as string);
  await quiet("foreign", "the titles of both", [...titlesOutside, ...firstLines], [largest]);
  for (const scope of smaller)
    await quiet("foreign", `the same, in ${size(scope)} sessions`, issuesOutside(scope), [scope]);
  const further = readFileSync(new URL("everyday.txt", import.meta.url), "utf8")
    .trim()
    .split("\n");
  await quiet("everyday", "an everyday prompt", everyday, [largest]);
  await quiet("everyday", "a further everyday prompt, in every scope", further, scopes);

  for (const [set, questions] of Object.entries({ errors, commands })) {
    const shown: boolean[] = [];
    for (const { scope, query, relevant } of questions) {
      const [hit] = (await server.search(scope, query)).hits;
      shown.push(relevant.includes(hit?.session_id ?? "") && (hit?.content.includes(query) ?? false));
    }
    add(`Of ${set}, the first hit is from the right session and shows the text`, shown);
    await told(set, `Of ${set}`, questions);
  }
}
