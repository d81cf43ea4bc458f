import { messageOf } from "../../system/errors.js";
import { type Finding, fail, ok, warn } from "../../system/finding.js";
import type { SetupContext } from "./context.js";
import { previewEdits } from "./file-edits.js";
import type { HostSetup } from "./host-setup.js";
import { planInstall } from "./plan.js";
import { readInstallation } from "./receipt.js";

/** For `cortex doctor`: what setup would change now, and what else is in the way. Empty if Cortex is not set up. */
export function checkSetup(setup: HostSetup, context: SetupContext): Finding[] {
  const { name: area, doctor } = setup;
  const fix = `run "cortex setup ${area}"`;
  try {
    const { draft, receipt } = readInstallation(setup, context);
    if (!receipt) return [];
    const stale = previewEdits(planInstall(setup, { ...context, todos: false }).edits).filter(
      ({ path, action }) => action !== "unchanged" && path !== draft.pathOf(setup.receipt ?? ""),
    );
    // After an upgrade many files differ, so one of Cortex's own and one of the user's stand for all.
    const own = receipt.files.map((file) => draft.pathOf(file));
    const shown = [true, false].flatMap((isOwn) => stale.find(({ path }) => own.includes(path) === isOwn) ?? []);
    const findings = shown.map(({ path, action }) =>
      action === "create"
        ? fail(area, `${path} is missing`, fix)
        : { warn, fail }[doctor.outdated](area, `${path} is not as this Cortex would write it`, fix),
    );
    if (shown.length === 0) findings.push(ok(area, `${doctor.parts} are installed in ${draft.home}`));
    if (setup.todos) {
      if (draft.has(setup.todos)) findings.push(ok(area, "todo tools are on"));
      else if (!receipt.todos) findings.push(ok(area, "todo tools are off, as asked with --no-todos"));
      else findings.push(warn(area, "todo tools are off, so unfinished work is not continued", fix));
    }
    return [...findings, ...doctor.obstacles(context, draft)];
  } catch (error) {
    return [fail(area, messageOf(error), `correct that file, then ${fix}`)];
  }
}
