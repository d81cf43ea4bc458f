import type { VNode } from "preact";
import type { Finding } from "../../../src/system/finding.js";
import { refresh, useGet } from "../api.js";
import { count, sentence } from "../format.js";
import { State } from "../parts/labels.js";
import { Heading } from "../parts/layout.js";
import { Loaded } from "../parts/states.js";

const WORST_FIRST = ["fail", "warn", "ok"];

function summaryOf({ directory, findings }: { directory: string; findings: Finding[] }): string {
  const open = findings.filter(({ status }) => status !== "ok").length;
  return `${open === 0 ? "All is well" : `${count(open, "finding")} to look at`} in ${directory}`;
}

export function DoctorPage({ scope }: { scope: string }): VNode {
  const report = useGet<{ directory: string; findings: Finding[] }>("doctor", { scope_id: scope });
  return (
    <>
      <Heading
        title="Doctor"
        about={report.data ? summaryOf(report.data) : "Checks the settings, the database and the hosts."}
      >
        <button type="button" class="button" disabled={report.busy} onClick={refresh}>
          {report.busy ? "Checking…" : "Check again"}
        </button>
      </Heading>
      <Loaded from={report}>
        {({ findings }) => (
          <div class="card rows">
            {findings
              .toSorted((a, b) => WORST_FIRST.indexOf(a.status) - WORST_FIRST.indexOf(b.status))
              .map((finding) => (
                <div key={finding.area + finding.message} class="row finding">
                  <State is={finding.status} />
                  <h2>{finding.area === "mcp" ? "MCP" : sentence(finding.area)}</h2>
                  <div>
                    <p class="text">{finding.message}</p>
                    {finding.status !== "ok" && <p class="muted">Fix: {finding.fix}</p>}
                  </div>
                </div>
              ))}
          </div>
        )}
      </Loaded>
    </>
  );
}
