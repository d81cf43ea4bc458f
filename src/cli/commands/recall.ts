import { explainEmpty } from "../../memory/scopes.js";
import { describeHit } from "../../recall/describe.js";
import { action, type CommandGroup, examples, integer } from "../action.js";

export const recallCommands: CommandGroup = (program) => {
  program
    .command("search <query...>")
    .description("search the scope's memories and sources")
    .option("--limit <n>", "how many hits", integer)
    .option("--type <type>", "only memories of this type")
    .addHelpText("after", examples('cortex search "why do we retry only GETs"'))
    .action(
      action(async (cli, words: string[], options: { limit?: number; type?: string }) => {
        const { cortex, project, scopeId } = await cli.scoped();
        const request = { ...options, scope_id: scopeId, query: words.join(" "), directory: project.checkout.root };
        const found = await cortex.searcher.search(cortex.ledger, request);
        const text = found.hits.map((hit) => describeHit(hit)).join("\n");
        return { json: found, text: text || explainEmpty(scopeId, found.scope) };
      }),
    );

  program
    .command("context <query...>")
    .description("print exactly what an agent would be given for a prompt")
    .option("--max-bytes <n>", "the budget", integer)
    .action(
      action(async (cli, words: string[], { maxBytes }: { maxBytes?: number }) => {
        const { cortex, project, scopeId } = await cli.scoped();
        const context = await cortex.searcher.context(cortex.ledger, {
          scope_id: scopeId,
          query: words.join(" "),
          directory: project.checkout.root,
          max_bytes: maxBytes ?? project.config.recall.max_bytes,
        });
        return { json: context, text: context.content || explainEmpty(scopeId, context.scope) };
      }),
    );
};
