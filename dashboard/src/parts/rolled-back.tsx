import type { VNode } from "preact";
import { get, useLoad } from "../api.js";
import { IS_TEAM } from "../credential.js";
import { inSentences } from "../sentences.js";
import { Time } from "./labels.js";
import { Section } from "./layout.js";

const SHOWN_MS = 7 * 24 * 3600_000;

interface Refused {
  scope_id: string;
  entity: string;
  uuid: string;
  reason: string;
  time: string;
  copy?: string;
}

/** What this laptop did in the last week that the team server refused afterwards. */
export function RolledBack({ scope, only }: { scope: string; only?: string }): VNode | null {
  const { data } = useLoad(async () => (IS_TEAM ? null : get<{ rolled_back?: Refused[] }>("sync/status")), scope);
  const refused = (data?.rolled_back ?? []).filter(
    ({ scope_id, entity, time }) =>
      scope_id === scope && entity === (only ?? entity) && Date.now() - Date.parse(time) < SHOWN_MS,
  );
  if (refused.length === 0) return null;
  return (
    <Section title="Taken back after a sync">
      {refused.map(({ entity, uuid, reason, time, copy }) => (
        <p key={uuid + time}>
          The team server refused your change to a {entity} <Time at={time} />. {inSentences(reason)}
          {copy && ` Your text is kept as ${copy}.`}
        </p>
      ))}
    </Section>
  );
}
