import type { VNode } from "preact";
import type { CitedCode, Excerpt } from "../../../src/model/curating.js";
import type { CheckedCitations } from "../../../src/model/server.js";
import type { Observation } from "../../../src/model/wire.js";
import { call, get, type Loading, useAction, useGet, useLoad } from "../api.js";
import { IS_TEAM } from "../credential.js";
import { folderOf } from "../folder.js";
import { Checkout } from "../parts/checkout.js";
import { Confirm } from "../parts/dialog.js";
import { Side } from "../parts/difference.js";
import { Evidence } from "../parts/evidence.js";
import { State } from "../parts/labels.js";
import { Section } from "../parts/layout.js";
import { Loaded, Problem } from "../parts/states.js";
import { GLOBAL } from "../server.js";

interface Citing {
  memory: Observation;
  directory?: string;
  /** Which of its citations. Unset for one that is yet to be made. */
  position?: number;
}

const specOf = ({ path, from, to }: Omit<Excerpt, "text">): string => `${path}:${from}-${to}`;

export function useFreshness({ id, revision, scope_id, citations }: Observation): Loading<CheckedCitations> {
  async function check(): Promise<CheckedCitations> {
    const { directory } = await folderOf(scope_id);
    if (!directory || citations.length === 0) return { directory, citations: [] };
    return get(`observations/${id}/freshness`, { directory });
  }
  return useLoad(check, [id, revision]);
}

async function cite({ memory: { id, revision }, directory, position }: Citing, spec?: string): Promise<string> {
  await call("POST", `observations/${id}/cite`, { directory, position, cite: spec, expected_revision: revision });
  return spec ? `It now cites ${spec} as it is today.` : "The citation was removed.";
}

function CiteLines({ verb, start, ...citing }: Citing & { verb: string; start?: string }): VNode {
  return (
    <Confirm verb={verb} question="Which lines is it about?" act={(form) => cite(citing, String(form.get("lines")))}>
      <label class="field">
        File and lines
        <input type="text" name="lines" defaultValue={start} placeholder="src/app.ts:10-24" required />
      </label>
      <p class="muted small">From {citing.directory}</p>
    </Confirm>
  );
}

/** One citation that is not fresh, with the code to judge it by. */
export function ChangedCode({ mayChange, ...citing }: Required<Citing> & { mayChange: boolean }): VNode {
  const { memory, directory, position } = citing;
  const spec = specOf(memory.citations[position] as Observation["citations"][number]);
  const code = useGet<CitedCode>(`observations/${memory.id}/code`, { directory, position });
  const { busy, error, run } = useAction();
  return (
    <Section title={`The code at ${spec} has changed`}>
      <Loaded from={code}>
        {({ cited, now }) => (
          <>
            <div class="sides wide">
              <section class="stack tight" aria-label="Then">
                <p class="meta">
                  <b>Then</b>
                  {cited && <code>{`${specOf(cited)} at ${cited.commit.slice(0, 7)}`}</code>}
                </p>
                {cited ? (
                  <pre class="preview code">
                    <Side text={cited.text} other={now?.text} mark="del" />
                  </pre>
                ) : (
                  <p class="muted">The lines that were cited were not found in this checkout's commits.</p>
                )}
              </section>
              <section class="stack tight" aria-label="Now">
                <p class="meta">
                  <b>Now</b>
                  {now && <code>{specOf(now)}</code>}
                </p>
                {now ? (
                  <pre class="preview code">
                    <Side text={now.text} other={cited?.text} mark="ins" />
                  </pre>
                ) : (
                  <p class="muted">The code is no longer in this checkout.</p>
                )}
              </section>
            </div>
            <Problem error={error} />
            {mayChange && (
              <div class="controls end">
                <Confirm verb="Remove" question="Remove this citation?" act={() => cite(citing)}>
                  <p class="muted">The memory stays, and is no longer checked against this code.</p>
                </Confirm>
                <CiteLines {...citing} verb="Cite anew" start={now ? specOf(now) : spec} />
                {now && (
                  <button
                    type="button"
                    class="button primary"
                    disabled={busy}
                    onClick={() => run(() => cite(citing, specOf(now)))}
                  >
                    Confirm: still true
                  </button>
                )}
              </div>
            )}
          </>
        )}
      </Loaded>
    </Section>
  );
}

interface CitationsProps {
  memory: Observation;
  freshness: Loading<CheckedCitations>;
  mayChange: boolean;
}

export function Citations({ memory, freshness: { data: checked, error }, mayChange }: CitationsProps): VNode {
  const { citations, evidence, scope_id } = memory;
  const directory = scope_id === GLOBAL ? undefined : checked?.directory;
  const add = mayChange && directory && <CiteLines memory={memory} directory={directory} verb="Cite code" />;
  return (
    <Section title="Citations" aside={add}>
      {citations.length + evidence.length === 0 && <p class="muted">It cites no code and no source.</p>}
      {citations.map((citation, index) => (
        <p key={index} class="spread">
          <code>{specOf(citation)}</code>
          {checked && <State is={checked.citations[index] ?? "not checked"} />}
        </p>
      ))}
      {evidence.map((sourceId) => (
        <Evidence key={sourceId} entry={`source:${sourceId}`} />
      ))}
      <Problem error={error} />
      {citations.length > 0 && IS_TEAM && (
        <p class="muted small">The team server reads no files, so each laptop checks these.</p>
      )}
      {citations.length > 0 && <Checkout scope={scope_id} />}
    </Section>
  );
}
