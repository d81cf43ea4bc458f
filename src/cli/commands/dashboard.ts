import { isIPv6 } from "node:net";
import { loadConfig } from "../../config/load.js";
import type { Config } from "../../config/schema.js";
import { scopeIdsFor } from "../../memory/scopes.js";
import { ensureRuntime } from "../../runtime/control.js";
import type { Cli, CommandGroup, Output } from "../command.js";

function teamAddress(cli: Cli, { host, port }: Config["http"]): Output {
  const name = ["0.0.0.0", "::"].includes(host) ? "127.0.0.1" : isIPv6(host) ? `[${host}]` : host;
  const url = `http://${name}:${port}/`;
  cli.progress('This is the team server\'s dashboard. Sign in with a token from "cortex token create".');
  return { json: { url }, text: url };
}

/** The scope to open. In a folder outside git that has no data, such as the home directory, the dashboard picks one. */
async function firstScope(cli: Cli): Promise<string | undefined> {
  const { cortex, project, scopeId } = await cli.scoped();
  if (project.scope.rule !== "path" || project.checkout.git) return scopeId;
  const known = await scopeIdsFor(cortex.ledger);
  return known.length === 0 || known.includes(scopeId) ? scopeId : undefined;
}

export const dashboardCommands: CommandGroup = (program) => {
  program
    .command("dashboard")
    .description("print a link that signs one browser in to the dashboard")
    .run(async (cli) => {
      const { config } = loadConfig(cli.env);
      if (config.database.url !== undefined) return teamAddress(cli, config.http);
      const { LINK_MINUTES, signInLink } = await import("../../http/dashboard/sign-in.js");
      const scope_id = await firstScope(cli);
      const runtime = await ensureRuntime(cli.env);
      const { code } = await runtime.call<{ code: string }>("POST", "/api/dashboard/links", {
        body: { scope_id, directory: cli.project().checkout.root },
      });
      const url = signInLink(runtime.url, code);
      if (!cli.options.json) cli.progress(`Open this link within ${LINK_MINUTES} minutes. It signs in once.`);
      return { json: { url }, text: url };
    });
};
