import type { VNode } from "preact";
import type { Source } from "../../../src/model/source.js";
import { useGet } from "../api.js";
import { IS_TEAM } from "../credential.js";
import { excerpt, handle } from "../format.js";
import { Badge, By, Facts, Time } from "../parts/labels.js";
import { Back, Heading, Section } from "../parts/layout.js";
import { NothingHere } from "../parts/nothing-here.js";
import { Paged } from "../parts/paged.js";
import { Purge } from "../parts/purge.js";
import { Loaded } from "../parts/states.js";
import { linkTo } from "../place.js";
import { useRight } from "../server.js";
import { useStats } from "../stats.js";

export const Author = ({ name }: { name?: string | null }): VNode => (
  <Badge tone={name === "user" ? "accent" : "plain"}>{name ?? "source"}</Badge>
);

export function SourcesPage({ scope }: { scope: string }): VNode {
  const stats = useStats(scope);
  const empty = (
    <NothingHere status={stats?.scope} icon="message" title="No sources yet">
      {IS_TEAM ? (
        <>
          Laptops send their prompts and replies only with the setting <code>sync.sources</code>.
        </>
      ) : (
        "The prompts and replies of connected agents are kept here, with secrets masked."
      )}
    </NothingHere>
  );
  return (
    <>
      <Heading title="Sources" about="What happened, word for word, newest first." />
      <Paged<Source> path="sources" params={{ scope_id: scope }} total={stats?.sources} empty={empty}>
        {(sources) => (
          <div class="card rows">
            {sources.map(({ id, author, written_by, content, occurred_at }) => (
              <a key={id} class="row" href={linkTo("sources", { id })} data-row>
                <div class="meta">
                  <Author name={author} />
                  <span>{handle("s", id)}</span>
                  <By name={written_by} />
                  <Time at={occurred_at} />
                </div>
                <p class="clamped plain" dir="auto">
                  {excerpt(content)}
                </p>
              </a>
            ))}
          </div>
        )}
      </Paged>
    </>
  );
}

export function SourcePage({ id }: { id: string }): VNode {
  const path = `sources/${encodeURIComponent(id)}`;
  const found = useGet<Source>(path);
  const mayPurge = useRight("review", found.data, "write");
  return (
    <>
      <Back to="sources" />
      <Loaded from={found}>
        {({ id, author, content, occurred_at, source_id, session_id }) => (
          <>
            <Heading title={`Source ${handle("s", id)}`} about={<Author name={author} />}>
              {mayPurge && (
                <Purge what="source" path={path} next="sources">
                  It is erased from the database and from search.
                </Purge>
              )}
            </Heading>
            <div class="columns">
              <p class="card text content" dir="auto">
                {content}
              </p>
              <Section title="Details">
                <Facts
                  of={{
                    Occurred: <Time at={occurred_at} />,
                    "Written by": found.data?.written_by,
                    Id: <code>{source_id}</code>,
                    Session: session_id && (
                      <a href={linkTo("sessions", { id: session_id, at: id })}>Read it in its conversation</a>
                    ),
                  }}
                />
              </Section>
            </div>
          </>
        )}
      </Loaded>
    </>
  );
}
