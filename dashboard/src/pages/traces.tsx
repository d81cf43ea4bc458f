import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Block } from "../../../src/model/activity.js";
import { subjectOfEvent } from "../../../src/pipeline/event-subject.js";
import type { Trace, TracedStep } from "../../../src/pipeline/trace.js";
import type { TracedSession } from "../../../src/store/hook-traces.js";
import { useGet } from "../api.js";
import { bytes, count, milliseconds, number } from "../format.js";
import { Blocked } from "../parts/blocked.js";
import { State, Time } from "../parts/labels.js";
import { Back, Heading, Section, Tabs } from "../parts/layout.js";
import { PAGE_SIZE, Paged, Pager, useOffset } from "../parts/paged.js";
import { Empty, Loaded } from "../parts/states.js";
import { linkTo, usePlace } from "../place.js";
import { titleOf } from "./sessions.js";

const MAX_EVENTS = 2000;
const FIRST_HOOKS = 8;

function Blocks({ scope }: { scope: string }): VNode {
  const empty = <Empty icon="shield" title="No kept trace has a block" />;
  return (
    <Paged<Block> path="activity/blocks" params={{ scope_id: scope }} empty={empty}>
      {(blocks) => (
        <section class="card rows" aria-label="Blocks">
          {blocks.map((block, index) => (
            <div key={index} class="row">
              <Blocked block={block}>
                <span>{block.host}</span>
                <Time at={block.time} />
                <a href={linkTo("traces", { id: block.session_id, show: "blocks" })} data-row>
                  Open the trace
                </a>
              </Blocked>
            </div>
          ))}
        </section>
      )}
    </Paged>
  );
}

function TracedSessions({ scope }: { scope: string }): VNode {
  const empty = (
    <Empty icon="pulse" title="No hook has run here yet">
      <p>Start a connected agent in this project. Each event of its session is then listed with what every hook did.</p>
    </Empty>
  );
  return (
    <Paged<TracedSession & { request?: string }> path="traces" params={{ scope_id: scope }} empty={empty}>
      {(sessions) => (
        <div class="card rows">
          {sessions.map(({ session_id, events, last_at, request }) => (
            <a key={session_id} class="row" href={linkTo("traces", { id: session_id })} data-row>
              {request && <h2 dir="auto">{titleOf(request)}</h2>}
              <span class="meta">
                <code>{session_id}</code>
                <span>{count(events, "event")}</span>
                <Time at={last_at} />
              </span>
            </a>
          ))}
        </div>
      )}
    </Paged>
  );
}

export function TracesPage({ scope }: { scope: string }): VNode {
  const { show } = usePlace().params;
  return (
    <>
      <Heading title="Hook traces" about="What the hooks did in each session, and what it cost.">
        <Tabs param="show" options={["everything", "blocks"]} />
      </Heading>
      {show === "blocks" ? <Blocks scope={scope} /> : <TracedSessions scope={scope} />}
    </>
  );
}

const total = (steps: TracedStep[], measure: "ms" | "bytes"): number =>
  steps.reduce((sum, step) => sum + step[measure], 0);

function Bar({ value, peak, label }: { value: number; peak: number; label: string }): VNode {
  return (
    <td>
      <div class="bar">
        <span class="amount">{value > 0 ? label : "–"}</span>
        <i style={{ width: `${peak > 0 ? (60 * value) / peak : 0}%` }} />
      </div>
    </td>
  );
}

/** One row a hook: those that gave the model something to read first, then the slowest. */
function Costs({ steps, shown = Number.POSITIVE_INFINITY }: { steps: TracedStep[]; shown?: number }): VNode {
  const rows = [...new Set(steps.map(({ hook }) => hook))]
    .map((hook) => {
      const runs = steps.filter((step) => step.hook === hook);
      return { hook, runs, ms: total(runs, "ms"), size: total(runs, "bytes") };
    })
    .sort((a, b) => b.size - a.size || b.ms - a.ms);
  const [slowest, largest] = [Math.max(...rows.map(({ ms }) => ms)), Math.max(...rows.map(({ size }) => size))];
  return (
    <div class="scrolls">
      <table>
        <thead>
          <tr>
            <th>Hook</th>
            <th class="figure">Runs</th>
            <th class="measure">Time</th>
            <th class="measure">Bytes</th>
            <th>Effects</th>
          </tr>
        </thead>
        <tbody>
          {rows.slice(0, shown).map(({ hook, runs, ms, size }) => (
            <tr key={hook}>
              <td>
                <code>{hook}</code>
              </td>
              <td class="figure">{number(runs.length)}</td>
              <Bar value={ms} peak={slowest} label={milliseconds(ms)} />
              <Bar value={size} peak={largest} label={bytes(size)} />
              <td>
                <div class="meta">
                  {[
                    ...new Set(
                      runs.flatMap(({ effects, dropped }) => [...effects, ...dropped.map((name) => `${name} dropped`)]),
                    ),
                  ].map((effect) => (
                    <State key={effect} is={effect} />
                  ))}
                </div>
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function EventRow({ trace: { time, event, steps, applied }, open }: { trace: Trace; open: boolean }): VNode {
  const subject = subjectOfEvent(event);
  const size = total(steps, "bytes");
  return (
    <details class="event" open={open}>
      <summary data-row>
        <time class="muted" dateTime={time}>
          {new Date(time).toLocaleTimeString("en", { hourCycle: "h23" })}
        </time>
        <b>{event.type}</b>
        <span class="gist">
          {"call" in event && event.call.name} {subject}
        </span>
        <span class="meta">
          {[...new Set(applied)].map((effect) => (
            <State key={effect} is={effect} />
          ))}
          {size > 0 && <span>{bytes(size)}</span>}
          <span>{milliseconds(total(steps, "ms"))}</span>
        </span>
      </summary>
      <div class="stack tight">
        {subject && <pre class="subject">{subject}</pre>}
        {steps.map(
          ({ hook, note }) =>
            note && (
              <p key={hook} class="text">
                <code>{hook}</code>: {note}
              </p>
            ),
        )}
        {steps.length === 0 && <p class="muted">No hook listens to this event.</p>}
        {steps.length > 0 && !open && <Costs steps={steps} />}
      </div>
    </details>
  );
}

function SessionTrace({ id, traces }: { id: string; traces: Trace[] }): VNode {
  const offset = useOffset();
  const [all, setAll] = useState(false);
  const steps = traces.flatMap((trace) => trace.steps);
  const hooks = new Set(steps.map(({ hook }) => hook)).size;
  const onlyBlocks = usePlace().params.show === "blocks";
  const listed = onlyBlocks ? traces.filter(({ applied }) => applied.includes("block")) : traces;
  const page = listed.slice(offset, offset + PAGE_SIZE);
  const about = [
    traces[0]?.event.session.host,
    `${traces.length === MAX_EVENTS ? "the last " : ""}${count(traces.length, "event")}`,
    `${milliseconds(total(steps, "ms"))} in hooks`,
    `${bytes(total(steps, "bytes"))} for the model`,
  ];
  const toggle = hooks > FIRST_HOOKS && (
    <button type="button" class="button quiet" onClick={() => setAll(!all)}>
      {all ? "Show fewer" : `Show all ${hooks}`}
    </button>
  );
  return (
    <>
      <Heading title={`Session ${id}`} about={about.join(" · ")}>
        <a class="button" href={linkTo("sessions", { id })}>
          Read the conversation
        </a>
        <Tabs param="show" options={["everything", "blocks"]} />
      </Heading>
      {offset === 0 && !onlyBlocks && (
        <Section title="By hook" aside={toggle}>
          <Costs steps={steps} shown={all ? undefined : FIRST_HOOKS} />
        </Section>
      )}
      {listed.length === 0 ? (
        <Empty icon="shield" title="Nothing was blocked in these events" />
      ) : (
        <>
          <section class="card rows" aria-label="Events">
            {page.map((trace, index) => (
              <EventRow key={`${onlyBlocks}${offset + index}`} trace={trace} open={onlyBlocks} />
            ))}
          </section>
          <Pager shown={page.length} more={offset + PAGE_SIZE < listed.length} total={listed.length} />
        </>
      )}
    </>
  );
}

export function TracePage({ id }: { id: string }): VNode {
  const found = useGet<Trace[]>(`traces/${encodeURIComponent(id)}`, { limit: MAX_EVENTS });
  return (
    <>
      <Back to="traces" label="Hook traces" />
      <Loaded from={found}>
        {(traces) =>
          traces.length > 0 ? (
            <SessionTrace id={id} traces={traces} />
          ) : (
            <Empty icon="pulse" title="This session has no trace">
              <p>Old traces make way for new ones, and a purge drops those of what it erases.</p>
            </Empty>
          )
        }
      </Loaded>
    </>
  );
}
