import { randomUUID } from "node:crypto";
import type { Db } from "./store.js";

export async function machineId(db: Db): Promise<string | undefined> {
  return (await db.selectFrom("machine").select("uuid").executeTakeFirst())?.uuid;
}

/** Call it inside a write. */
export async function ensureMachineId(db: Db): Promise<string> {
  const known = await machineId(db);
  if (known) return known;
  const uuid = randomUUID();
  await db.insertInto("machine").values({ uuid }).execute();
  return uuid;
}
