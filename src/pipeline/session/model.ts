import type { Session } from "../events.js";
import type { HostProfile } from "../host-profile.js";

/** What the names of all models that a host can reach start with: `provider/`, or nothing if it reaches several. */
export const providerPrefix = ({ traits }: HostProfile): string =>
  traits.soleProvider ? `${traits.soleProvider}/` : "";

/** As `provider/model`, without the `[1m]` by which Claude Code asks for the same model's larger window. */
export function modelOf(session: Session, host: HostProfile): string | undefined {
  const model = session.model?.replace(/\[\w+\]$/, "");
  return model && (model.includes("/") ? "" : providerPrefix(host)) + model;
}
