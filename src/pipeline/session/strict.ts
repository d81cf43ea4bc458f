// Whether strict discipline applies to a session: by the `profile` setting, or because its user asked for it.
import type { HookContext, Slot } from "../hook.js";

/** In `mainState`, so it also holds for sub-agents. It lasts as long as the session. */
const ASKED: Slot<boolean> = { name: "strict", initial: false };

type Context = Pick<HookContext, "config" | "mainState">;

export const isStrict = ({ config, mainState }: Context): boolean =>
  config.profile === "strict" || (config.profile === "standard" && mainState.get(ASKED));

/** The strict hooks run from now on, beginning with those that come later in this event. */
export function becomeStrict(context: Context): void {
  if (!isStrict(context)) context.mainState.set(ASKED, true);
}
