import { InvalidArgumentError } from "commander";
import { sourceUrl } from "../../config/sections/agents.js";
import type { CommandGroup } from "../command.js";

function url(value: string): string {
  if (!sourceUrl.safeParse(value).success) throw new InvalidArgumentError("It must be an http or https URL.");
  return value;
}

export const modelCommands: CommandGroup = (program) => {
  program
    .command("refresh-model-capabilities")
    .description("download what each language model can do; a failure keeps the old cache")
    .option("--source-url <url>", "a catalogue in the format of models.dev, in place of the configured one", url)
    .run(async (cli, options: { sourceUrl?: string }) => {
      const { refreshCapabilities } = await import("../../features/models/capabilities/refresh.js");
      const settings = cli.project().config.model_capabilities;
      const source_url = options.sourceUrl ?? settings.source_url;
      const json = await refreshCapabilities(cli.paths, { ...settings, source_url });
      if (!settings.enabled) cli.progress("warning: the cache is not used while model_capabilities.enabled is false");
      return { json, text: `Saved ${json.models} models from ${json.source_url} in ${json.path}` };
    });
};
