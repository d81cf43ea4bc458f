import { retireExperience } from "../../../memory/candidates.js";
import type { ScopeWrite } from "../../../memory/ledger.js";
import { detach } from "../../../memory/personal.js";
import { holdsNothing } from "../../../store/scoped-tables.js";
import { markScopeKnown } from "../../../store/scopes.js";
import { rowsByUuid } from "../../../store/sync-rows.js";
import { foldLines, foldTopics } from "./fold.js";
import { Intake, uuidsOf } from "./intake.js";
import { takeLinks } from "./links.js";
import { takePurges, takeWithdrawals } from "./removals.js";
import { takeMemories, takeRecords } from "./revisions.js";
import { takeSources } from "./sources.js";

/** A personal memory can share its UUID with one of the team's, when both were imported from one file. */
async function protectPersonal(intake: Intake): Promise<void> {
  for (const row of await rowsByUuid(intake.own.db, "memories", uuidsOf(intake.of("memory", "purge")))) {
    if (row.personal) await detach(intake.own, row);
  }
}

/** Stores a page. An item that is malformed or not allowed is refused, and the rest go on. */
export async function receive(write: ScopeWrite, page: readonly unknown[], side: Intake["side"]): Promise<Intake> {
  const intake = new Intake(write, page, side);
  if (side === "laptop") await protectPersonal(intake);
  await takePurges(intake);
  const removals = intake.applied;
  await takeSources(intake);
  await takeMemories(intake);
  const records = await takeRecords(intake);
  await takeLinks(intake);
  // Tombstones alone do not make a scope one that holds data.
  if (intake.applied === removals && (await holdsNothing(write.db, write.scope.id))) {
    await markScopeKnown(write.db, write.scope.id, false);
  }
  if (side === "laptop") return intake;

  await takeWithdrawals(intake);
  // A rejection may have won over an approval whose memory is already here.
  for (const row of records) {
    if (row.kind === "experience" && ["rejected", "retired"].includes(row.status))
      await retireExperience(intake.own, row);
  }
  // An earlier revision may show a row as active that a later page retires.
  const topics = intake.of("memory").flatMap(({ current, revision }) => (current && revision.state.topic_key) || []);
  await foldTopics(intake.own, topics);
  await foldLines(
    intake.own,
    intake.of("handoff").flatMap(({ current, name }) => (current ? name : [])),
  );
  return intake;
}
