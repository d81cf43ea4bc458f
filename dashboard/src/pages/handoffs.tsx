import type { ComponentChildren, VNode } from "preact";
import type { Handoff, OUTCOMES } from "../../../src/model/handoff.js";
import { call, useGet } from "../api.js";
import { count, excerpt, handle, sentence } from "../format.js";
import { CopyButton } from "../parts/copy.js";
import { Confirm } from "../parts/dialog.js";
import { Evidence } from "../parts/evidence.js";
import { Icon } from "../parts/icon.js";
import { Badge, By, Facts, State, Time, toneOf } from "../parts/labels.js";
import { Back, Heading, Section, Tabs } from "../parts/layout.js";
import { Paged } from "../parts/paged.js";
import { Purge } from "../parts/purge.js";
import { Empty, Loaded } from "../parts/states.js";
import { linkTo, usePlace } from "../place.js";
import { useRight } from "../server.js";

const ENDINGS: typeof OUTCOMES = ["succeeded", "partial", "blocked", "failed", "cancelled"];

function Standing({
  handoff: { status, outcome, automatic, host, written_by, updated_at },
}: {
  handoff: Handoff;
}): VNode {
  return (
    <>
      <State is={status} />
      {status === "closed" && outcome && <State is={outcome} />}
      {automatic && <Badge>checkpoint</Badge>}
      {host && <span>{host}</span>}
      <By name={written_by} />
      <Time at={updated_at} />
    </>
  );
}

function Entry({ handoff }: { handoff: Handoff }): VNode {
  const { id, line, status, objective, next_step, progress, blockers, todos, files } = handoff;
  const tallies = { claim: progress, blocker: blockers, "open todo": todos, "changed file": files };
  return (
    <li data-tone={toneOf(status)}>
      <a class="card row" href={linkTo("handoffs", { id })} data-row>
        <div class="meta">
          <code class="line">
            <Icon name="branch" />
            {line}
          </code>
          <Standing handoff={handoff} />
        </div>
        <h2 class="clamped plain" dir="auto">
          {excerpt(objective)}
        </h2>
        {next_step && status !== "closed" && <p class="clamped">Next: {excerpt(next_step)}</p>}
        <p class="meta">
          {Object.entries(tallies).map(
            ([name, { length }]) => length > 0 && <span key={name}>{count(length, name)}</span>,
          )}
        </p>
      </a>
    </li>
  );
}

export function HandoffsPage({ scope }: { scope: string }): VNode {
  const unfinished = usePlace().params.show === "unfinished";
  const empty = (
    <Empty icon="swap" title={unfinished ? "No work is unfinished" : "No handoffs yet"}>
      <p>
        Hooks keep a checkpoint of each session that changes something. To write a handoff yourself, run{" "}
        <code>cortex handoff create</code>.
      </p>
    </Empty>
  );
  return (
    <>
      <Heading title="Handoffs" about="Work that another session or host can pick up, the latest first.">
        <Tabs param="show" options={["all", "unfinished"]} />
      </Heading>
      <Paged<Handoff> path="handoffs" params={{ scope_id: scope, unfinished }} empty={empty}>
        {(handoffs) => (
          <ol class="timeline of-cards">
            {handoffs.map((handoff) => (
              <Entry key={handoff.id} handoff={handoff} />
            ))}
          </ol>
        )}
      </Paged>
    </>
  );
}

function listOf<Item>(items: Item[], show: (item: Item) => ComponentChildren = String): ComponentChildren {
  return (
    items.length > 0 &&
    items.map((item, index) => (
      <p key={index} class="text">
        {show(item)}
      </p>
    ))
  );
}

function Work({ handoff }: { handoff: Handoff }): VNode {
  const { objective, progress, blockers, next_step, omissions, todos, files, tests, note, branch, commit } = handoff;
  return (
    <Facts
      of={{
        Objective: <p class="text">{objective}</p>,
        Progress: listOf(progress, ({ claim, basis, evidence }) => (
          <>
            <State is={basis} /> {claim}
            {evidence && " · "}
            {evidence && <Evidence entry={evidence} />}
          </>
        )),
        Blockers: listOf(blockers),
        "Next step": next_step && <p class="text">{next_step}</p>,
        "Open todos": listOf(todos),
        Omissions: listOf(omissions),
        Files: listOf(files, (file) => <code>{file}</code>),
        Tests: listOf(tests, ({ command, result }) => (
          <>
            <State is={result} /> <code>{command}</code>
          </>
        )),
        Git: (branch || commit) && <code>{[branch, commit?.slice(0, 10)].filter(Boolean).join(" at ")}</code>,
        Note: note,
      }}
    />
  );
}

export function HandoffPage({ id }: { id: string }): VNode {
  const path = `handoffs/${encodeURIComponent(id)}`;
  const found = useGet<Handoff & { history: Handoff[]; markdown: string }>(path);
  const mayWrite = useRight("write");
  async function close(form: FormData): Promise<string> {
    const expected_revision = found.data?.revision;
    await call("POST", `${path}/respond`, { action: "close", outcome: form.get("outcome"), expected_revision });
    return "Closed. New sessions are no longer told of it.";
  }
  return (
    <>
      <Back to="handoffs" />
      <Loaded from={found}>
        {(handoff) => (
          <>
            <Heading
              title={handoff.line}
              about={
                <>
                  <Standing handoff={handoff} />
                  <span>{handle("h", handoff.id)}</span>
                </>
              }
            >
              <CopyButton text={handoff.markdown} label="Copy as Markdown" named />
              {mayWrite && handoff.status !== "closed" && (
                <Confirm verb="Close" question="Close this line of work?" act={close}>
                  <label class="field">
                    Outcome
                    <select name="outcome">
                      {ENDINGS.map((outcome) => (
                        <option key={outcome} value={outcome}>
                          {sentence(outcome)}
                        </option>
                      ))}
                    </select>
                  </label>
                </Confirm>
              )}
              {mayWrite && (
                <Purge what="handoff" path={path} next="handoffs">
                  It is erased with all its revisions.
                </Purge>
              )}
            </Heading>
            <div class="card">
              <Work handoff={handoff} />
            </div>
            <Section title="Timeline">
              <ol class="timeline">
                {handoff.history.map((each, index) => (
                  <li key={index} data-tone={toneOf(each.status)}>
                    <details>
                      <summary class="meta">
                        <b>Revision {each.revision}</b>
                        <Standing handoff={each} />
                        <span>{excerpt(each.note ?? "")}</span>
                      </summary>
                      <Work handoff={each} />
                    </details>
                  </li>
                ))}
              </ol>
            </Section>
          </>
        )}
      </Loaded>
    </>
  );
}
