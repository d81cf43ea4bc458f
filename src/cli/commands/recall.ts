import { describeHit } from "../../client/tools.js";
import { requireKnownScope, scopeIdsFor } from "../../memory/scopes.js";
import { searchAllScopes } from "../../recall/user-scope.js";
import { lookUp, type Question } from "../../runtime/look-up.js";
import { CortexError } from "../../system/errors.js";
import { type Cli, type CommandGroup, integer, type Output } from "../command.js";
import { progressBar } from "../progress-bar.js";

export async function pull(cli: Cli): Promise<Output> {
  const { MODEL, modelFolder, pullModel } = await import("../../recall/semantic/model.js");
  const { loadConfig } = await import("../../config/load.js");
  const folder = modelFolder(loadConfig(cli.env).config, cli.paths);
  const { pullOnnx } = await import("../../recall/semantic/onnx.js");
  await pullOnnx(folder, cli.env, () => cli.progress("Installing the library that runs the model, with npm…"));
  const total = MODEL.files.reduce((sum, file) => sum + file.bytes, 0);
  let done = 0;
  const draw = progressBar(() => `of ${(total / 1e6).toFixed(1)} MB`);
  const advance = (bytes: number): void => {
    done += bytes;
    draw(done / total);
  };
  const fetched = await pullModel(folder, cli.env.HF_ENDPOINT || "https://huggingface.co", advance);
  const state = fetched > 0 ? "is now" : "was already";
  return {
    json: { model: MODEL.repository, folder, fetched_bytes: fetched },
    text: `${MODEL.repository} ${state} in ${folder}.\nThe runtime embeds what is stored in the background; "cortex stats" shows what is pending.`,
  };
}

async function reindex(cli: Cli): Promise<Output> {
  const { ledger } = await cli.cortex();
  const { reindexScope } = await import("../../recall/reindex.js");
  const only = cli.options.scope;
  if (only !== undefined) await ledger.read(only, (db) => requireKnownScope(ledger, db, only, "admin"));
  const scopes = await scopeIdsFor(ledger, only);
  let items = 0;
  for (const scope_id of scopes) {
    cli.progress(`Rebuilding ${scope_id}`);
    items += await reindexScope(ledger, scope_id);
  }
  return {
    json: { scopes: scopes.length, items },
    text: `Rebuilt the index. Scopes: ${scopes.length}, items: ${items}. With a model, the runtime embeds them again in the background.`,
  };
}

interface SearchOptions {
  limit?: number;
  type?: string;
  explain?: boolean;
}

async function searchEverywhere(cli: Cli, query: string, options: SearchOptions): Promise<Output> {
  if (cli.options.scope !== undefined)
    throw new CortexError("invalid_request", "give --all-scopes or --scope, not both");
  const { ledger, searcher, recall } = await cli.cortex();
  const found = await searchAllScopes(ledger, searcher, recall, { ...options, query });
  const lines = found.hits.map((hit) => `${hit.scope_id} ${describeHit(hit)}`);
  return { json: found, text: lines.join("\n") || "Nothing was found in any scope." };
}

async function lookUpHere(cli: Cli, question: Question): Promise<Output> {
  const { cortex, project } = await cli.scoped();
  const { remarks, ...output } = await lookUp(cortex, project, { ...question, json: cli.options.json });
  for (const remark of remarks) cli.progress(remark);
  return output;
}

export const recallCommands: CommandGroup = (program) => {
  program
    .command("search <query...>")
    .description("search the scope's memories and sources")
    .option("--limit <n>", "how many hits", integer)
    .option("--type <type>", "only memories of this type")
    .option("--explain", "show why each hit ranked, and why an item was left out")
    .option("--all-scopes", "search every scope on this machine")
    .examples('cortex search "why do we retry only GETs"', "cortex search --explain getUserById")
    .run(async (cli, words: string[], { allScopes, ...options }: SearchOptions & { allScopes?: boolean }) => {
      if (allScopes) return searchEverywhere(cli, words.join(" "), options);
      return lookUpHere(cli, { ...options, command: "search", query: words.join(" ") });
    });

  program
    .command("context <query...>")
    .description("print exactly what an agent would be given for a prompt")
    .option("--max-bytes <n>", "the budget", integer)
    .run((cli, words: string[], { maxBytes }: { maxBytes?: number }) =>
      lookUpHere(cli, { command: "context", query: words.join(" "), maxBytes }),
    );

  program
    .command("model")
    .description("manage the local embedding model")
    .command("pull")
    .description("download the model that adds search by meaning, and the library that runs it (56 MB)")
    .examples("cortex model pull", "HF_ENDPOINT=https://hub.example.com cortex model pull")
    .run(pull);

  program.command("reindex").description("rebuild the search indexes of every scope, or of --scope").run(reindex);
};
