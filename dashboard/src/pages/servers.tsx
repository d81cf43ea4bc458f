import type { VNode } from "preact";
import type { ServerOverview } from "../../../src/gateway/overview.js";
import { get, refresh, useLoad } from "../api.js";
import { folderOf } from "../folder.js";
import { State } from "../parts/labels.js";
import { Heading } from "../parts/layout.js";
import { Empty, Loaded, Notice } from "../parts/states.js";

const TIERS = { 1: "Built in", 2: "From a config file", 3: "From a skill" };

function ServerRow({ server }: { server: ServerOverview }): VNode {
  const { name, tier, file, transport, target, values = {}, state, reason, pids } = server;
  return (
    <div class="row">
      <div class="spread">
        <h2>{name}</h2>
        <State is={state} />
      </div>
      {target && <code>{target}</code>}
      {Object.entries(values).map(([key, value]) => (
        <code key={key} class="muted">{`${key}=${value}`}</code>
      ))}
      {reason && <p>{reason}</p>}
      <p class="meta">
        <span>{TIERS[tier]}</span>
        {transport && <span>{transport}</span>}
        {file && <span>{file}</span>}
        {pids.length > 0 && <span>pid {pids.join(", ")}</span>}
      </p>
    </div>
  );
}

export function ServersPage({ scope }: { scope: string }): VNode {
  const found = useLoad(async () => {
    const { directory } = await folderOf(scope);
    return get<{ servers: ServerOverview[]; problems: string[] }>("mcp/servers", { cwd: directory });
  }, scope);
  return (
    <>
      <Heading
        title="MCP servers"
        about="What agents in this project can reach through Cortex. Each starts on first use."
      >
        <button type="button" class="button" disabled={found.busy} onClick={refresh}>
          Refresh
        </button>
      </Heading>
      <Loaded from={found}>
        {({ servers, problems }) => (
          <>
            {problems.map((problem) => (
              <Notice key={problem} tone="warn">
                {problem}
              </Notice>
            ))}
            {servers.length === 0 ? (
              <Empty icon="server" title="No servers are configured">
                <p>
                  Add one to the project's <code>.mcp.json</code>, or to a skill.
                </p>
              </Empty>
            ) : (
              <div class="card rows">
                {servers.map((server) => (
                  <ServerRow key={`${server.name} ${server.file}`} server={server} />
                ))}
              </div>
            )}
          </>
        )}
      </Loaded>
    </>
  );
}
