import type { CommandGroup } from "../command.js";

export const redactCommands: CommandGroup = (program) => {
  program
    .command("redact")
    .description("mask the secrets that are already stored on this machine, in every scope")
    .option("--dry-run", "only say where they are")
    .option("-y, --yes", "do not ask")
    .examples("cortex redact --dry-run", "cortex redact --yes")
    .run(async (cli, { dryRun, yes }: { dryRun?: boolean; yes?: boolean }) => {
      const { describeStoredSecrets, findStoredSecrets } = await import("../../runtime/stored-secrets.js");
      const found = await findStoredSecrets((await cli.cortex()).ledger, cli.paths);
      const where = describeStoredSecrets(found);
      const json = { rows: found.rows.length, files: found.files.length, masked: !dryRun && where !== "" };
      if (where === "") return { json, text: "No stored secrets were found." };
      if (dryRun) return { json, text: `Secrets are stored unmasked in ${where}.` };
      const backups = found.rows.length > 0 ? " Cortex's own backups are deleted too." : "";
      if (!yes) await cli.confirm(`Mask the secrets in ${where} for good?${backups}`);
      await found.mask();
      const rest = "Exports, backups that you made, the team server and the hosts' transcripts keep their copies.";
      return { json, text: `Masked the secrets in ${where}.${backups}\n${rest}` };
    });
};
