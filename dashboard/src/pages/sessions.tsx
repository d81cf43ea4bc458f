import type { VNode } from "preact";
import type { SessionHistory } from "../../../src/model/episode.js";
import { IS_TEAM } from "../credential.js";
import { count, excerpt } from "../format.js";
import { Badge, By, Time } from "../parts/labels.js";
import { Heading } from "../parts/layout.js";
import { NothingHere } from "../parts/nothing-here.js";
import { Paged } from "../parts/paged.js";
import { Prose } from "../parts/prose.js";
import { linkTo } from "../place.js";
import { useStats } from "../stats.js";

const TITLE_LENGTH = 110;
const FIRST_FILES = 3;

export interface Summary {
  title: string;
  /** What the agent reported of the last task on which it reported anything. */
  outcome?: string;
  branches: string[];
  files: string[];
}

export const titleOf = (request: string): string => excerpt(request, TITLE_LENGTH).replace(/\s\S{0,20}…$/, "…");

export function summaryOf({ session_id, episodes }: SessionHistory): Summary {
  const request = episodes.find((each) => each.request)?.request;
  return {
    title: request ? titleOf(request) : `Session ${session_id}`,
    outcome: episodes.findLast((each) => each.outcome)?.outcome,
    branches: [...new Set(episodes.flatMap(({ branch }) => branch ?? []))],
    files: [...new Set(episodes.flatMap(({ files }) => files))],
  };
}

function SessionRow({ session }: { session: SessionHistory }): VNode {
  const { session_id, host, ended_at, episodes, written_by } = session;
  const { title, outcome, branches, files } = summaryOf(session);
  return (
    <a class="row" href={linkTo("sessions", { id: session_id })} data-row>
      <h2 dir="auto">{title}</h2>
      {outcome && (
        <p class="clamped" dir="auto">
          <Prose text={outcome} />
        </p>
      )}
      <div class="meta">
        {host && <Badge>{host}</Badge>}
        <By name={written_by} />
        <Time at={ended_at} />
        {branches.length > 0 && <span>on {branches.join(", ")}</span>}
        {episodes.length > 1 && <span>{count(episodes.length, "task")}</span>}
        {files.slice(0, FIRST_FILES).map((file) => (
          <code key={file} title={file}>
            {file.split("/").at(-1)}
          </code>
        ))}
        {files.length > FIRST_FILES && <span>and {count(files.length - FIRST_FILES, "more file")}</span>}
      </div>
    </a>
  );
}

export function SessionsPage({ scope }: { scope: string }): VNode {
  const empty = (
    <NothingHere status={useStats(scope)?.scope} icon="clock" title="No sessions yet">
      {IS_TEAM ? (
        <>
          Laptops send their sessions only with the setting <code>sync.sources</code>.
        </>
      ) : (
        <>
          Work with a connected agent, or bring in earlier sessions with <code>cortex import</code>.
        </>
      )}
    </NothingHere>
  );
  return (
    <>
      <Heading title="Sessions" about="What was asked and what came of it, the latest first." />
      <Paged<SessionHistory> path="history" params={{ scope_id: scope }} empty={empty}>
        {(sessions) => (
          <div class="card rows">
            {sessions.map((session) => (
              <SessionRow key={session.session_id} session={session} />
            ))}
          </div>
        )}
      </Paged>
    </>
  );
}
