// What a purge still owes. It is noted in the purge's own transaction, so whatever cuts the rest off leaves the note.
import type { Db } from "./store.js";

export async function noteWipeDue(db: Db): Promise<void> {
  await db
    .insertInto("wipes")
    .values([{ step: "copies" }, { step: "pages" }])
    .execute();
}

export async function isWipeDue(db: Db): Promise<boolean> {
  const due = db.selectFrom("wipes").select("id").where("step", "in", ["copies", "pages"]);
  return (await due.limit(1).executeTakeFirst()) !== undefined;
}

/** Keeps a purge's result until its caller has been given it. */
export async function noteReport(db: Db, target: string, result: string): Promise<void> {
  await db.insertInto("wipes").values({ step: "report", target, result }).execute();
}

export async function unreported(db: Db, target: string): Promise<string | undefined> {
  const row = await db.selectFrom("wipes").select("result").where("target", "=", target).executeTakeFirst();
  return row?.result ?? undefined;
}

export async function markReported(db: Db, target: string): Promise<void> {
  await db.deleteFrom("wipes").where("target", "=", target).execute();
}
