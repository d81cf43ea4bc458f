import type { ComponentChildren, VNode } from "preact";
import { sentence } from "../format.js";
import { linkTo, linkWith, usePlace } from "../place.js";
import { Icon } from "./icon.js";

interface HeadingProps {
  title: string;
  about?: ComponentChildren;
  /** The page's controls. */
  children?: ComponentChildren;
}

export function Heading({ title, about, children }: HeadingProps): VNode {
  return (
    <header class="heading">
      <div>
        <h1 dir="auto">{title}</h1>
        {about && <div class="meta">{about}</div>}
      </div>
      <div class="controls">{children}</div>
    </header>
  );
}

/** On a page that was opened from a search, it leads to those results. */
export function Back({ to, label = sentence(to) }: { to: string; label?: string }): VNode {
  const { q, kind, more } = usePlace().params;
  return (
    <a class={q ? "back to-results" : "back"} href={q ? linkTo("search", { q, kind, more }) : linkTo(to)}>
      <Icon name="back" />
      {q ? "Back to the results" : label}
    </a>
  );
}

export function Section({
  title,
  aside,
  children,
}: {
  title: string;
  aside?: ComponentChildren;
  children: ComponentChildren;
}): VNode {
  return (
    <section class="card stack" aria-label={title}>
      <header class="spread">
        <h2>{title}</h2>
        {aside}
      </header>
      {children}
    </section>
  );
}

/** Sets one parameter of the address. The first option is the default. */
export function Tabs({ param, options }: { param: string; options: readonly string[] }): VNode {
  const chosen = usePlace().params[param] ?? options[0];
  return (
    <nav class="tabs" aria-label={sentence(param)}>
      {options.map((option, index) => (
        <a key={option} href={linkWith({ [param]: index > 0 ? option : undefined })} aria-current={option === chosen}>
          {sentence(option)}
        </a>
      ))}
    </nav>
  );
}
