import { wipe, wipeIsDue } from "../../memory/wipe.js";
import type { Copy } from "../../model/forget.js";
import { eraseCopies, listCopies } from "../../recall/forget/erase.js";
import { describeHidden, hideMatching, listHidden, unhide } from "../../recall/forget/hide.js";
import { USER_SCOPE } from "../../scope/id.js";
import { CortexError } from "../../system/errors.js";
import { type Cli, type CommandGroup, type Output, orStdin, table } from "../command.js";

interface ForgetOptions {
  yes?: boolean;
  hide?: boolean;
  hidden?: boolean;
  undo?: boolean;
}

const listed = (copies: readonly Copy[]): string =>
  table(
    copies.map(({ handle, kind, time, text, hidden_at }) => [
      handle,
      hidden_at ? `hidden ${kind}` : kind,
      time.slice(0, 10),
      text,
    ]),
  );

async function forget(cli: Cli, words: string[], { yes, hide, hidden, undo }: ForgetOptions): Promise<Output> {
  if ([hide, hidden, undo].filter(Boolean).length > 1)
    throw new CortexError("invalid_request", "give only one of --hide, --hidden and --undo");
  const text = await orStdin(words.join(" "));
  if (!text.trim() && !hidden && !undo) throw new CortexError("invalid_request", "name the text to forget");
  const { ledger, scopeId } = await cli.scoped();
  const scopeIds = [...new Set([scopeId, USER_SCOPE])];
  const nothing = `Nothing in ${scopeId} holds that text.`;
  if (hidden) {
    const items = await listHidden(ledger, scopeIds);
    return { json: { items }, text: listed(items) || `Nothing is hidden in ${scopeId}.` };
  }
  if (undo) {
    const items = await unhide(ledger, scopeIds, text || undefined);
    return { json: { items }, text: `Brought back:\n${listed(items)}` };
  }
  if (hide) {
    const items = await hideMatching(ledger, scopeIds, text);
    return { json: { items }, text: items.length > 0 ? `Cortex ${describeHidden(items)}` : nothing };
  }

  // An earlier run may have been cut off, and then the text is still on disk although nothing holds it.
  if (await wipeIsDue(ledger)) await wipe(ledger);
  const items = await listCopies(ledger, scopeIds, text);
  if (items.length === 0) return { json: { items, erased: 0 }, text: nothing };
  const handles = items.flatMap(({ kind, handle }) => (kind === "rule" ? [] : handle));
  const rules = handles.length < items.length ? ' A rule is never erased here; see "cortex review".' : "";
  if (!cli.options.json) cli.print(listed(items));
  else if (!yes && cli.interactive) cli.progress(listed(items));
  if (handles.length === 0 || (!yes && !cli.interactive))
    return {
      json: { items, erased: 0 },
      text: `Nothing was erased.${handles.length > 0 ? " Add --yes to erase these for good." : ""}${rules}`,
    };
  if (!yes)
    await cli.confirm(`Erase ${handles.length === 1 ? "this item" : `these ${handles.length} items`} for good?`);
  const chosen = await eraseCopies(ledger, scopeIds, text, handles);
  const spared = chosen.flatMap((copy) => (copy.spared ? copy.handle : []));
  const erased = chosen.length - spared.length;
  const others =
    spared.length > 0
      ? `\nNot erased, since teammates wrote in them: ${spared.join(", ")}. Memories among them are retired; a reviewer can erase them all.`
      : "";
  return {
    json: { items, erased },
    text: `Erased items: ${erased}. The automatic backups were deleted too, and the runtime takes a new one. The hosts' transcripts, and backups and exports that you made, are unchanged.${others}${rules}`,
  };
}

export const forgetCommands: CommandGroup = (program) => {
  program
    .command("forget [text...]")
    .description("list every copy of a text (- reads it from stdin), and erase them once you confirm")
    .option("-y, --yes", "do not ask")
    .option("--hide", "hide them instead, which can be undone")
    .option("--hidden", "list what is hidden")
    .option("--undo", "bring back what was hidden last, or with the item whose id is given")
    .examples('cortex forget "Acme login"', "cortex forget --hidden", "cortex forget --undo s40")
    .run(forget);
};
