import type { Right } from "../../../memory/access.js";
import type { ScopeWrite } from "../../../memory/ledger.js";
import { type Change, tombstonesOf } from "../../../store/changes.js";
import { scopeByKey } from "../../../store/scopes.js";
import { describeIssues } from "../../../system/validate.js";
import { type Item, type ItemOf, itemSchema } from "../items.js";
import type { Refusal } from "../protocol.js";

/** One page on its way into a scope, inside the transaction that stores it. */
export class Intake {
  readonly refused: Refusal[] = [];
  /** The items that are well formed, with their places in the page. */
  readonly items = new Map<Item, number>();
  /** How many items were news. */
  applied = 0;
  /** Whether text was erased, so that the file needs a scrub. */
  erased = false;
  /** Whether this side made changes of its own, which the sender has yet to learn. */
  answered = false;
  /** For storing what the sender said. */
  readonly received: ScopeWrite;
  /** For what this side decides. */
  readonly own: ScopeWrite;

  constructor(
    write: ScopeWrite,
    page: readonly unknown[],
    /** The server judges what needs a single judge, and a laptop takes its word. */
    readonly side: "server" | "laptop",
  ) {
    for (const [index, raw] of page.entries()) {
      const parsed = itemSchema.safeParse(raw);
      if (parsed.success) this.items.set(parsed.data, index);
      else this.refused.push({ index, reason: describeIssues(parsed.error) });
    }
    this.received = {
      ...write,
      log: (changes) => write.log(changes.map((change) => ({ ...change, reach: change.reach ?? "received" }))),
    };
    this.own = {
      ...write,
      log: (changes) => {
        this.answered ||= changes.length > 0;
        return write.log(changes);
      },
    };
  }

  of<Kind extends Item["kind"]>(...kinds: Kind[]): ItemOf<Kind>[] {
    return [...this.items.keys()].filter((item): item is ItemOf<Kind> => kinds.includes(item.kind as Kind));
  }

  may(right: Right, scopeId = this.own.scope.scope_id): boolean {
    return this.own.access(scopeId, right);
  }

  /** `reason` is kept and shown, so it never quotes stored text. */
  refuse(item: Item, reason: string, home?: string): void {
    this.refused.push({ index: this.items.get(item) as number, reason, home });
  }

  isHere(row: { scope_key: number }): boolean {
    return row.scope_key === this.own.scope.id;
  }

  /** The id of the scope that holds a row, if the sender may know it. */
  async homeOf(row: { scope_key: number }): Promise<string | undefined> {
    const { scope_id } = await scopeByKey(this.own.db, row.scope_key);
    return this.may("read", scope_id) ? scope_id : undefined;
  }

  async refuseAsForeign(item: Item, row: { scope_key: number }): Promise<void> {
    const home = await this.homeOf(row);
    this.refuse(item, home ? `the ${this.side} has it in the scope ${home}` : "its id cannot be used", home);
  }

  /** Tells which of these rows were purged: here, or in a scope that the sender may have merged with this one. */
  async purged(uuids: readonly string[]): Promise<(entity: Change["entity"], uuid: string) => boolean> {
    const visible = (await tombstonesOf(this.own.db, uuids)).filter(({ scope_id }) => this.may("read", scope_id));
    const keys = new Set(visible.map(({ entity, uuid }) => `${entity} ${uuid}`));
    return (entity, uuid) => keys.has(`${entity} ${uuid}`);
  }
}

export const byUuid = <Row extends { uuid: string }>(rows: readonly Row[]): Map<string, Row> =>
  new Map(rows.map((row) => [row.uuid, row]));

export const uuidsOf = (rows: readonly { uuid: string }[]): string[] => rows.map(({ uuid }) => uuid);
