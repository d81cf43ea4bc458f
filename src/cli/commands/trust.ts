import { relative } from "node:path";
import { trustFiles } from "../../config/trust.js";
import { filesNeedingTrust } from "../../runtime/project-files.js";
import { findCheckout } from "../../scope/checkout.js";
import type { CommandGroup } from "../command.js";

export const trustCommands: CommandGroup = (program) => {
  program
    .command("trust")
    .description("let this project's config, hook commands, skills and MCP servers take effect, as they are now")
    .option("--revoke", "take the trust back")
    .option("-y, --yes", "do not ask on a terminal")
    .run(async (cli, { revoke, yes }: { revoke?: boolean; yes?: boolean }) => {
      const { root } = findCheckout(process.cwd());
      const files = revoke ? [] : filesNeedingTrust(root, process.cwd());
      const names = files.map((file) => `  ${relative(root, file)}`).join("\n");
      if (files.length > 0 && cli.interactive && !yes)
        await cli.confirm(`These files can run commands as you:\n${names}\nTrust them?`);
      trustFiles(cli.paths, root, files);
      const text =
        files.length > 0
          ? `Trusted in ${root}, until they change:\n${names}`
          : `No file of ${root} is trusted${revoke ? " now" : ": it has none that needs it"}.`;
      return { json: { root, files }, text };
    });
};
