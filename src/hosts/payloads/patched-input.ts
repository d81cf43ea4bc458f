import type { InputPatch } from "../../pipeline/effects.js";
import { type Fields, listOf } from "./tool-input.js";

const defined = (fields: object): Fields =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));

/** A call's whole input with a patch applied. `names` are the tool's own for its path and the two sides of an edit. */
export function withPatch(
  args: Fields,
  patch: InputPatch,
  names: { path: string; before?: string; after: string },
): Fields {
  const { path, command, url, prompt, model, edit, questions } = patch;
  const changed: Fields = {
    [names.path]: path,
    command,
    url,
    prompt,
    model,
    ...(names.before && { [names.before]: edit?.before }),
    [names.after]: edit?.after,
    questions: questions?.map(({ question, options }, index) => {
      const original = listOf(args.questions)[index];
      const merged = options.map((option, at) => ({
        ...listOf(original?.options)[at],
        description: "",
        ...defined(option),
      }));
      return { ...original, question, options: merged };
    }),
  };
  return { ...args, ...defined(changed), ...patch.args };
}
