import type { VNode } from "preact";
import type { Candidate, WouldBlock } from "../../../src/model/candidate.js";
import { type ApiError, call, lose, useAction, useGet } from "../api.js";
import { IS_TEAM } from "../credential.js";
import { handle, sentence } from "../format.js";
import { Confirm } from "../parts/dialog.js";
import { Editor, type Field, useEditing } from "../parts/editor.js";
import { Evidence } from "../parts/evidence.js";
import { Badge, By, Facts, State, Time } from "../parts/labels.js";
import { Back, Heading, Tabs } from "../parts/layout.js";
import { Paged } from "../parts/paged.js";
import { Purge } from "../parts/purge.js";
import { RolledBack } from "../parts/rolled-back.js";
import { Empty, Loaded, Notice, Problem } from "../parts/states.js";
import { linkTo, usePlace } from "../place.js";
import { useRight, useRole } from "../server.js";

type ForReview = Candidate & { would_block?: WouldBlock; recalled?: boolean };

const EFFECTS = {
  rule: "blocks such calls on every host",
  experience: "is recalled, and offered when its error appears",
  skill: "can be exported as a SKILL.md",
  memory: "is saved as a personal memory",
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
function Proposal({ candidate }: { candidate: ForReview }): VNode {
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

function effectOf({ kind, status, recalled }: ForReview): string {
  if (status === "pending") return `Once approved, it ${EFFECTS[kind]}.`;
  if (status !== "approved") return "It has no effect.";
  if (kind === "memory") return "It was saved as a memory.";
  return recalled === false
    ? "Its memory was retired, superseded or hidden, so agents do not get it."
    : `It ${EFFECTS[kind]}.`;
}

/** Why a decision on `read` was not recorded. `now` is unset when the candidate is gone. */
function whyLost(read: Candidate, now?: Candidate): string {
  const name = `${sentence(read.kind)} ${handle("c", read.id)}`;
  const happened = !now ? "purged" : now.status === read.status ? "changed" : now.status;
  const by = now?.reviewed_by ? ` by ${now.reviewed_by}` : "";
  const next = happened === "changed" ? " Read it again." : "";
  return `${name} was ${happened}${by} while you were reading, so your decision was not recorded.${next}`;
}

function CandidateCard({ candidate }: { candidate: ForReview }): VNode {
  const { id, uuid, kind, status, revision, updated_at, scope_id } = candidate;
  const [editing, setEditing] = useEditing(uuid);
  const { busy, error, run } = useAction();
  const mayReview = useRight("review", candidate);
  const mayEdit = useRight("review", candidate, "write");
  const isAlone = usePlace().params.id !== undefined;
  const draft = { name: uuid, label: `${kind} ${handle("c", id)}`, link: linkTo("review", { id, scope: scope_id }) };
  async function decide(action: string, outcome: string, more: object = {}): Promise<string> {
    try {
      await call("POST", `candidates/${id}/review`, { action, expected_revision: revision, ...more });
      return outcome;
    } catch (thrown) {
      const { code, current } = thrown as ApiError;
      const now = current as Candidate | undefined;
      // The form itself shows an edit that crossed another.
      if (code !== "not_found" && (!now || (action === "edit" && now.status === status))) throw thrown;
      return lose(whyLost(candidate, now));
    }
  }
  function approve({ detail: clicks }: MouseEvent): void {
    // The second half of a double click would land on the candidate that has moved up into this one's place.
    if (clicks <= 1) void run(() => decide("approve", `Approved. It ${EFFECTS[kind]}.`));
  }
  const withNote = (action: string, outcome: string) => (form: FormData) =>
    decide(action, outcome, { note: String(form.get("note")).trim() || undefined });
  function edit(changes: Record<string, string>, expected_revision?: number): Promise<string> {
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
          {candidate.personal && <Badge tone="accent">personal</Badge>}
          <span>{handle("c", id)}</span>
          <By did="proposed by" name={candidate.written_by} />
          <By did={`${status} by`} name={candidate.reviewed_by} />
          {revision > 1 && <span>revision {revision}</span>}
          <Time at={updated_at} />
        </p>
      </header>
      {editing ? (
        <Editor
          draft={draft}
          revision={revision}
          fields={fieldsOf(candidate)}
          save={edit}
          onClose={() => setEditing(false)}
        />
      ) : (
        <>
          <Proposal candidate={candidate} />
          <Problem error={error} />
          <footer class="spread">
            <p class="muted small">
              {effectOf(candidate)}
              {status === "approved" && kind === "skill" && !IS_TEAM && (
                <>
                  {" "}
                  Run <code>cortex review export c{id}</code>.
                </>
              )}
            </p>
            <div class="controls">
              {mayReview && status === "pending" && (
                <Confirm verb="Reject" question={`Reject this ${kind}?`} act={withNote("reject", "Rejected.")}>
                  {noteField}
                </Confirm>
              )}
              {mayEdit && status === "pending" && (
                <button type="button" class="button" onClick={() => setEditing(true)}>
                  Edit
                </button>
              )}
              {mayReview && status === "pending" && (
                <button type="button" class="button primary" disabled={busy} onClick={approve}>
                  Approve
                </button>
              )}
              {mayReview && status === "approved" && (
                <Confirm verb="Retire" question={`Retire this ${kind}?`} act={withNote("retire", "Retired.")}>
                  {noteField}
                </Confirm>
              )}
              {mayReview && (status === "rejected" || status === "retired") && (
                <Purge what={kind} path={`candidates/${id}`} next={isAlone ? "review" : undefined} draft={uuid}>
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
  const role = useRole()?.role;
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
      {(role === "read" || role === "write") && (
        <Notice tone="plain">Your role here is {role}. Deciding for the team takes the review role.</Notice>
      )}
      <Paged<ForReview> path="candidates" params={{ scope_id: scope, status }} empty={empty}>
        {(candidates) => candidates.map((candidate) => <CandidateCard key={candidate.id} candidate={candidate} />)}
      </Paged>
      <RolledBack scope={scope} only="candidate" />
    </>
  );
}

export function CandidatePage({ id }: { id: string }): VNode {
  const found = useGet<ForReview>(`candidates/${encodeURIComponent(id)}`);
  return (
    <>
      <Back to="review" />
      <Heading title={`Candidate ${handle("c", id)}`} />
      <Loaded from={found}>{(candidate) => <CandidateCard candidate={candidate} />}</Loaded>
    </>
  );
}
