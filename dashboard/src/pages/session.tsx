import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import type { TurnActivity } from "../../../src/model/activity.js";
import type { SessionPage as Session } from "../../../src/model/episode.js";
import { get, useLoad } from "../api.js";
import { IS_TEAM } from "../credential.js";
import { clock, date, excerpt } from "../format.js";
import { Badge, By, Facts } from "../parts/labels.js";
import { Back, Heading, Section } from "../parts/layout.js";
import { Prose } from "../parts/prose.js";
import { Loaded } from "../parts/states.js";
import { linkTo, linkWith, usePlace } from "../place.js";
import { type Entry, timelineOf } from "../timeline.js";
import { EntryView } from "./session-entries.js";
import { summaryOf } from "./sessions.js";

const PAGE_ENTRIES = 300;

async function loadSession(scope: string | undefined, id: string): Promise<[Session, TurnActivity[]]> {
  const session = await get<Session>(`history/${encodeURIComponent(id)}`, { scope_id: scope, whole: true });
  // What the hooks did is known only on the machine where they ran.
  return [session, IS_TEAM ? [] : await get(`activity/sessions/${encodeURIComponent(session.session_id)}`)];
}

function Conversation({ entries }: { entries: Entry[] }): VNode {
  const { at, offset } = usePlace().params;
  const cited = entries.findIndex((entry) => "source" in entry && String(entry.source.id) === at);
  const wanted = Math.min(entries.length - 1, Math.max(0, offset ? Number(offset) || 0 : cited));
  const start = wanted - (wanted % PAGE_ENTRIES);
  const end = start + PAGE_ENTRIES;
  useEffect(() => {
    if (offset) return;
    const passage = document.querySelector("[data-passage]");
    (passage ?? document.querySelector(".conversation [aria-current]"))?.scrollIntoView({
      block: passage ? "center" : "start",
    });
  }, [at, offset]);
  return (
    <section class="stack" aria-label="Conversation">
      {start > 0 && (
        <a class="button" href={linkWith({ offset: start - PAGE_ENTRIES })} aria-keyshortcuts="[">
          Earlier
        </a>
      )}
      <ol class="conversation">
        {entries.slice(start, end).map((entry, index) => (
          <EntryView key={start + index} entry={entry} cited={start + index === cited} />
        ))}
      </ol>
      {end < entries.length && (
        <a class="button" href={linkWith({ offset: end })} aria-keyshortcuts="]">
          Later
        </a>
      )}
    </section>
  );
}

function Details({ session, traced }: { session: Session; traced: boolean }): VNode {
  const { session_id, episodes } = session;
  const { outcome, files } = summaryOf(session);
  // A later task's run of a check stands for the earlier ones.
  const checks = [...new Map(episodes.flatMap((each) => each.checks).map(({ command, failed }) => [command, failed]))];
  return (
    <div class="stack">
      {episodes.length > 1 && (
        <Section title="Tasks">
          {episodes.map(({ id, request }) => (
            <a key={id} href={linkWith({ at: id, passage: undefined })} dir="auto">
              {excerpt(request, 90) || "Before the first prompt"}
            </a>
          ))}
        </Section>
      )}
      <Section title="Outcome">
        <p class={outcome ? undefined : "muted"} dir="auto">
          <Prose text={outcome ?? "The agent reported none."} />
        </p>
      </Section>
      {files.length > 0 && (
        <Section title="Changed files">
          <div class="stack tight">
            {files.map((file) => (
              <code key={file}>{file}</code>
            ))}
          </div>
        </Section>
      )}
      {checks.length > 0 && (
        <Section title="Checks">
          {checks.map(([command, failed]) => (
            <p key={command}>
              <Badge tone={failed ? "bad" : "good"}>{failed ? "failed" : "passed"}</Badge>{" "}
              <code>{excerpt(command, 120)}</code>
            </p>
          ))}
        </Section>
      )}
      <Section title="Details">
        <Facts
          of={{
            Id: <code>{session_id}</code>,
            Hooks: traced ? (
              <a href={linkTo("traces", { id: session_id })}>Open the trace</a>
            ) : (
              !IS_TEAM && "None was recorded on this machine."
            ),
          }}
        />
      </Section>
    </div>
  );
}

export function SessionPage({ id }: { id: string }): VNode {
  const { scope } = usePlace().params;
  const found = useLoad(() => loadSession(scope, id), [scope, id]);
  return (
    <>
      <Back to="sessions" />
      <Loaded from={found}>
        {([session, turns]) => {
          const { host, started_at, sources, written_by } = session;
          const { title, branches } = summaryOf(session);
          const about = (
            <>
              {host && <Badge>{host}</Badge>}
              <span>
                {date(started_at)}, {clock(started_at)}
              </span>
              {branches.length > 0 && <span>on {branches.join(", ")}</span>}
              <By name={written_by} />
            </>
          );
          return (
            <>
              <Heading title={title} about={about} />
              <div class="columns">
                <Conversation entries={timelineOf(sources, turns)} />
                <Details session={session} traced={turns.length > 0} />
              </div>
            </>
          );
        }}
      </Loaded>
    </>
  );
}
