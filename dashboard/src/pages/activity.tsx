import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Activity, UnusedMemories } from "../../../src/model/activity.js";
import { useGet } from "../api.js";
import { bytes, count, date, number } from "../format.js";
import { Time } from "../parts/labels.js";
import { Heading, Section, Tabs } from "../parts/layout.js";
import { Loaded } from "../parts/states.js";
import { linkTo, linkWith, usePlace } from "../place.js";

const SPANS = ["7_days", "30_days", "90_days"];
const FIRST_MEMORIES = 10;
const MAX_MEMORIES = 1000;

const MEASURES = {
  recalls: { name: "Recalls", about: "Times that memories or past work were given to a model", format: number },
  saves: { name: "Saves", about: "Memories that anyone saved or edited", format: number },
  blocks: { name: "Blocks", about: "Calls and prompts that a hook refused", format: number },
  bytes: { name: "Bytes", about: "All text that hooks added for the model", format: bytes },
};
type Measure = keyof typeof MEASURES;

/** The last `length` calendar days, oldest first, as the API names them. */
function lastDays(length: number): string[] {
  const now = new Date();
  const dayOf = (back: number): Date => new Date(Date.UTC(now.getFullYear(), now.getMonth(), now.getDate() - back));
  return Array.from({ length }, (_, index) =>
    dayOf(length - 1 - index)
      .toISOString()
      .slice(0, 10),
  );
}

function Chart({ activity, days, measure }: { activity: Activity; days: string[]; measure: Measure }): VNode {
  const { name, about, format } = MEASURES[measure];
  const values = days.map((day) => activity.days.find((each) => each.day === day)?.[measure] ?? 0);
  const peak = Math.max(...values);
  const label = (day?: string): string => date(`${day}T00:00`);
  return (
    <Section title={`${name} by day`} aside={<span class="muted small">{about}</span>}>
      <div class="stack tight">
        <span class="muted small">{peak > 0 ? format(peak) : "None in these days"}</span>
        <div
          class="chart tall"
          role="img"
          aria-label={`${name} chart: ${format(activity.totals[measure])} in the last ${days.length} days`}
        >
          {values.map((value, index) => (
            <span key={days[index]} title={`${label(days[index])}: ${format(value)}`}>
              {value > 0 && <i style={{ height: `${Math.max(2, (100 * value) / peak)}%` }} />}
            </span>
          ))}
        </div>
        <p class="spread muted small">
          <span>{label(days[0])}</span>
          <span>Today</span>
        </p>
      </div>
    </Section>
  );
}

interface MemoryListProps {
  title: string;
  none: string;
  total: number;
  rows: { id: string | number; title: string; note: VNode | string }[];
}

function MemoryList({ title, none, total, rows }: MemoryListProps): VNode {
  const [all, setAll] = useState(false);
  const toggle = total > FIRST_MEMORIES && (
    <button type="button" class="fold" aria-expanded={all} onClick={() => setAll(!all)}>
      {all ? "Show fewer" : `Show ${rows.length < total ? `${number(rows.length)} of` : "all"} ${number(total)}`}
    </button>
  );
  return (
    <Section title={title} aside={toggle}>
      {total === 0 ? (
        <p class="muted">{none}</p>
      ) : (
        <div class="stack tight">
          {rows.slice(0, all ? undefined : FIRST_MEMORIES).map(({ id, title, note }) => (
            <p key={id} class="ranked">
              <a href={linkTo("memories", { id })} dir="auto" data-row>
                {title}
              </a>
              <span class="muted small">{note}</span>
            </p>
          ))}
        </div>
      )}
    </Section>
  );
}

function Unused({ scope }: { scope: string }): VNode {
  const found = useGet<UnusedMemories>("activity/unused", { scope_id: scope, limit: MAX_MEMORIES });
  return (
    <Loaded from={found}>
      {({ total, memories }) => (
        <MemoryList
          title="Never used"
          none="No memory is waiting for its first use."
          total={total}
          rows={memories.map((each) => ({
            ...each,
            note: (
              <>
                saved <Time at={each.created_at} />
              </>
            ),
          }))}
        />
      )}
    </Loaded>
  );
}

export function ActivityPage({ scope }: { scope: string }): VNode {
  const { span = "", show = "" } = usePlace().params;
  const days = lastDays(Number.parseInt(SPANS.includes(span) ? span : (SPANS[0] as string), 10));
  const measure = Object.hasOwn(MEASURES, show) ? (show as Measure) : "recalls";
  const found = useGet<Activity>("activity", { scope_id: scope, since: days[0] });
  return (
    <>
      <Heading title="Activity" about="What Cortex did for you on this machine.">
        <Tabs param="span" options={SPANS} />
      </Heading>
      <Loaded from={found}>
        {(activity) => (
          <>
            <nav class="tiles" aria-label="Totals">
              {Object.entries(MEASURES).map(([key, { name, format }]) => (
                <a key={key} class="card" href={linkWith({ show: key })} aria-current={key === measure}>
                  <span class="muted">{name}</span> <b>{format(activity.totals[key as Measure])}</b>
                </a>
              ))}
            </nav>
            <Chart activity={activity} days={days} measure={measure} />
            <div class="columns even">
              <MemoryList
                title="Most used"
                none="No memory was given to a model in these days."
                total={activity.memories.length}
                rows={activity.memories.map((each) => ({ ...each, note: count(each.times, "time") }))}
              />
              <Unused scope={scope} />
            </div>
            {activity.blockers.length > 0 && (
              <Section
                title="Blocks by hook"
                aside={<a href={linkTo("traces", { show: "blocks" })}>See what was blocked</a>}
              >
                {activity.blockers.map(({ hook, times }) => (
                  <p key={hook} class="ranked">
                    <code>{hook}</code> <span class="muted small">{count(times, "time")}</span>
                  </p>
                ))}
              </Section>
            )}
          </>
        )}
      </Loaded>
    </>
  );
}
