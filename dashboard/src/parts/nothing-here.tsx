import type { ComponentChildren, VNode } from "preact";
import type { ScopeStatus } from "../../../src/model/scope.js";
import { linkWith } from "../place.js";
import type { IconName } from "./icon.js";
import { Empty } from "./states.js";

interface NothingHereProps {
  status?: ScopeStatus;
  icon: IconName;
  title: string;
  children: ComponentChildren;
}

/** An empty list that tells "no match" from "wrong scope". */
export function NothingHere({ status, icon, title, children }: NothingHereProps): VNode {
  return (
    <Empty icon={icon} title={status?.known === false ? "Nothing was ever written to this scope" : title}>
      <p>{children}</p>
      {status?.similar.map((scope) => (
        <p key={scope}>
          Did you mean{" "}
          <a class="scope-id" href={linkWith({ scope })}>
            {scope}
          </a>
          ?
        </p>
      ))}
    </Empty>
  );
}
