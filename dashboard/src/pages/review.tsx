import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Candidate, WouldBlock } from "../../../src/model/candidate.js";
import { call, useAction } from "../api.js";
import { IS_TEAM } from "../credential.js";
import { handle, sentence } from "../format.js";
import { Confirm } from "../parts/dialog.js";
import { Editor, type Field } from "../parts/editor.js";
import { Evidence } from "../parts/evidence.js";
import { Badge, Facts, State, Time } from "../parts/labels.js";
import { Heading, Tabs } from "../parts/layout.js";
import { Paged } from "../parts/paged.js";
import { Purge } from "../parts/purge.js";
import { Empty, Notice, Problem } from "../parts/states.js";
import { usePlace } from "../place.js";
import { useRight } from "../server.js";

const EFFECTS = {
  rule: "blocks such calls on every host",
  experience: "is recalled, and offered when its error appears",
  skill: "can be exported as a SKILL.md",
  memory: "opens your sessions as a stated preference",
};
const CODE_FIELDS = ["command", "path", "error", "name"];

function fieldsOf(candidate: Candidate): Field[] {
  if (candidate.kind === "rule") {
    const { path, command = "", reason } = candidate;
    return [
      path ? { name: "path", value: path } : { name: "command", value: command },
      { name: "reason", value: reason, rows: 2 },
    ];
  }
  if (candidate.kind === "memory") {
    return [
      { name: "title", value: candidate.title },
      { name: "content", value: candidate.content, rows: 4 },
    ];
  }
  if (candidate.kind === "skill") {
    return [
      { name: "name", value: candidate.name },
      { name: "description", value: candidate.description, rows: 2 },
      { name: "instructions", value: candidate.instructions, rows: 10 },
    ];
  }
  const names = ["situation", "error", "action", "outcome", "lesson"] as const;
  return names.map((name) => ({ name, value: candidate[name] ?? "", rows: 2, optional: name === "error" }));
}

function headlineOf(candidate: Candidate): string {
  if (candidate.kind === "rule") return candidate.path ? "Never change these files" : "Never run this command";
  if (candidate.kind === "memory" && candidate.supersedes) return "Supersede an older memory";
  if (candidate.kind === "memory") return candidate.global ? "Remember in all your projects" : "Remember this";
  return candidate.kind === "skill" ? "A reusable skill" : "A lesson from experience";
}

/** Every field in full: nothing that a reviewer approves is folded away. */
function Proposal({ candidate }: { candidate: Candidate & { would_block?: WouldBlock } }): VNode {
  const { evidence, note, would_block: tried } = candidate;
  const blocked = tried && (
    <>
      <p>
        {tried.count} of {tried.checked} recorded actions
      </p>
      {tried.examples.map(({ id, content }) => (
        <p key={id}>
          <code>{content}</code>
        </p>
      ))}
    </>
  );
  const fields = fieldsOf(candidate).map(({ name, value }) => [
    sentence(name),
    value && (CODE_FIELDS.includes(name) ? <code class="pattern">{value}</code> : <p class="text">{value}</p>),
  ]);
  const cited = evidence.map((entry) => (
    <p key={entry}>
      <Evidence entry={entry} />
    </p>
  ));
  return (
    <Facts
      of={{
        ...Object.fromEntries(fields),
        "Would have blocked": blocked,
        Evidence: cited.length > 0 && cited,
        Note: note,
      }}
    />
  );
}

function CandidateCard({ candidate }: { candidate: Candidate }): VNode {
  const { id, kind, status, revision, updated_at } = candidate;
  const [editing, setEditing] = useState(false);
  const { busy, error, run } = useAction();
  const mayReview = useRight("review");
  async function decide(action: string, outcome: string, more: object = {}): Promise<string> {
    await call("POST", `candidates/${id}/review`, { action, expected_revision: revision, ...more });
    return outcome;
  }
  function approve({ detail: clicks }: MouseEvent): void {
    // The second half of a double click would land on the candidate that has moved up into this one's place.
    if (clicks <= 1) void run(() => decide("approve", `Approved. It ${EFFECTS[kind]}.`));
  }
  const withNote = (action: string, outcome: string) => (form: FormData) =>
    decide(action, outcome, { note: String(form.get("note")).trim() || undefined });
  function edit(changes: Record<string, string>, expected_revision: number): Promise<string> {
    const fields = { ...changes, ...(changes.error?.trim() === "" && { error: null }) };
    return decide("edit", "Saved. It still waits for approval.", { fields, expected_revision });
  }
  const noteField = (
    <label class="field">
      Why (optional)
      <input type="text" name="note" />
    </label>
  );
  return (
    <article class="card stack candidate" aria-label={`${sentence(kind)} ${handle("c", id)}`} tabIndex={-1} data-row>
      <header class="spread">
        <h2 class="headline">
          <Badge tone="accent">{kind}</Badge> {headlineOf(candidate)}
        </h2>
        <p class="meta">
          {status !== "pending" && <State is={status} />}
          <span>{handle("c", id)}</span>
          {revision > 1 && <span>revision {revision}</span>}
          <Time at={updated_at} />
        </p>
      </header>
      {editing ? (
        <Editor revision={revision} fields={fieldsOf(candidate)} save={edit} onClose={() => setEditing(false)}>
          <Proposal candidate={candidate} />
        </Editor>
      ) : (
        <>
          <Proposal candidate={candidate} />
          {error?.current ? (
            <Notice tone="bad">It was changed while you were reading, so it was not approved. Read it again.</Notice>
          ) : (
            <Problem error={error} />
          )}
          <footer class="spread">
            <p class="muted small">
              {status === "pending"
                ? `Once approved, it ${EFFECTS[kind]}.`
                : status === "approved"
                  ? `It ${EFFECTS[kind]}.`
                  : "It has no effect."}
              {status === "approved" && kind === "skill" && !IS_TEAM && (
                <>
                  {" "}
                  Run <code>cortex review export c{id}</code>.
                </>
              )}
            </p>
            <div class="controls">
              {mayReview && status === "pending" && (
                <>
                  <Confirm verb="Reject" question={`Reject this ${kind}?`} act={withNote("reject", "Rejected.")}>
                    {noteField}
                  </Confirm>
                  <button type="button" class="button" onClick={() => setEditing(true)}>
                    Edit
                  </button>
                  <button type="button" class="button primary" disabled={busy} onClick={approve}>
                    Approve
                  </button>
                </>
              )}
              {mayReview && status === "approved" && (
                <Confirm verb="Retire" question={`Retire this ${kind}?`} act={withNote("retire", "Retired.")}>
                  {noteField}
                </Confirm>
              )}
              {mayReview && (status === "rejected" || status === "retired") && (
                <Purge what={kind} path={`candidates/${id}`}>
                  It is erased with all its revisions.
                </Purge>
              )}
            </div>
          </footer>
        </>
      )}
    </article>
  );
}

export function ReviewPage({ scope }: { scope: string }): VNode {
  const { status } = usePlace().params;
  const mayReview = useRight("review");
  const empty = status ? (
    <Empty icon="inbox" title={`Nothing was ${status} yet`} />
  ) : (
    <Empty icon="inbox" title="Nothing waits for review">
      <p>
        Rules, lessons and skills arrive here when an agent proposes them, or you do with <code>cortex propose</code>.
      </p>
    </Empty>
  );
  return (
    <>
      <Heading title="Review" about="Nothing that an agent proposes takes effect until a person approves it.">
        <Tabs param="status" options={["pending", "approved", "rejected", "retired"]} />
      </Heading>
      {!mayReview && <Notice tone="plain">Your token can read these. Deciding on them takes the review role.</Notice>}
      <Paged<Candidate> path="candidates" params={{ scope_id: scope, status }} empty={empty}>
        {(candidates) => candidates.map((candidate) => <CandidateCard key={candidate.id} candidate={candidate} />)}
      </Paged>
    </>
  );
}
