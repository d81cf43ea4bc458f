import { readScopeStatus } from "../../memory/scopes.js";
import { explainEmpty } from "../../model/scope.js";
import { type CommandGroup, integer } from "../command.js";

interface Paging {
  limit?: number;
  offset?: number;
}

const sessions = () => import("../../recall/episodes/sessions.js");
const describing = () => import("../../recall/episodes/describe.js");

export const sessionCommands: CommandGroup = (program) => {
  const session = program.command("session").description("read past sessions: what was asked, said and done");

  session
    .command("list")
    .description("list the scope's sessions and their episodes, the most recently active first")
    .option("--limit <n>", "how many sessions (default: 20)", integer)
    .option("--offset <n>", "how many to skip", integer)
    .run(async (cli, { limit = 20, offset }: Paging) => {
      const { ledger, scopeId } = await cli.scoped();
      const listed = await (await sessions()).listHistory(ledger, scopeId, { limit, offset });
      const text = listed.map((await describing()).describeHistory).join("\n");
      const none = offset ? "No further session is recorded" : "No session is recorded";
      return { json: listed, text: text || explainEmpty(scopeId, await readScopeStatus(ledger, scopeId), none) };
    });

  session
    .command("show <id>")
    .description("show a session by its id or a prefix of it, or around a source such as s12")
    .option("--offset <n>", "start after this many of its sources", integer)
    .option("--limit <n>", "show at most this many sources", integer)
    .examples("cortex session show s12", "cortex session show 7a7cd6b7 --offset 40")
    .run(async (cli, id: string, paging: Paging) => {
      const { ledger, scopeId } = await cli.scoped();
      const page = await (await sessions()).readSession(ledger, scopeId, { ...paging, id });
      const text = (await describing()).describePage(page, {
        page: (offset) => `--offset ${offset}`,
        whole: (handle) => `"cortex show ${handle}" prints all of it.`,
      });
      return { json: page, text };
    });

  program
    .command("why <path[:line]>")
    .description("show the episode that wrote a line, or those that changed a file, with the request and the reason")
    .option("--limit <n>", "how many episodes (default: 10)", integer)
    .examples("cortex why src/http/client.ts:42", "cortex why src/http/client.ts")
    .run(async (cli, place: string, { limit }: Paging) => {
      const { ledger, project, scopeId } = await cli.scoped();
      const { why } = await import("../../recall/why/why.js");
      const answer = await why(ledger, scopeId, { place, root: project.checkout.root, from: process.cwd(), limit });
      return { json: answer, text: (await describing()).describeWhy(answer) };
    });
};
