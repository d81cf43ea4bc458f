import type { ComponentType } from "preact";
import { IS_TEAM } from "../credential.js";
import { ActivityPage } from "../pages/activity.js";
import { AttentionPage, type Need } from "../pages/attention.js";
import { AuditPage } from "../pages/audit.js";
import { ConflictsPage } from "../pages/conflicts.js";
import { DoctorPage } from "../pages/doctor.js";
import { ForgetPage } from "../pages/forget.js";
import { HandoffPage, HandoffsPage } from "../pages/handoffs.js";
import { MemoriesPage } from "../pages/memories.js";
import { MemoryPage } from "../pages/memory.js";
import { CandidatePage, ReviewPage } from "../pages/review.js";
import { ScopesPage } from "../pages/scopes.js";
import { SearchPage } from "../pages/search.js";
import { ServersPage } from "../pages/servers.js";
import { SessionPage } from "../pages/session.js";
import { SessionsPage } from "../pages/sessions.js";
import { SourcePage, SourcesPage } from "../pages/sources.js";
import { TokensPage } from "../pages/tokens.js";
import { TracePage, TracesPage } from "../pages/traces.js";
import type { IconName } from "../parts/icon.js";

export interface Page {
  name: string;
  title: string;
  icon: IconName;
  /** `scope` pages need one; `machine` pages use it when there is one; `admin` pages are a team server's. */
  group: "all" | "scope" | "machine" | "admin";
  list: ComponentType<{ scope: string }>;
  /** Shown when the address has an `id`. */
  item?: ComponentType<{ id: string }>;
  localOnly?: boolean;
  /** Which of the things that wait for a person are counted beside the name. */
  waiting?(need: Need): boolean;
}

const ALL: Page[] = [
  { name: "scopes", title: "Scopes", icon: "layers", group: "all", list: ScopesPage },
  { name: "search", title: "Search", icon: "search", group: "scope", list: SearchPage },
  { name: "sessions", title: "Sessions", icon: "clock", group: "scope", list: SessionsPage, item: SessionPage },
  { name: "activity", title: "Activity", icon: "bars", group: "scope", list: ActivityPage, localOnly: true },
  {
    name: "attention",
    title: "Needs you",
    icon: "alert",
    group: "scope",
    list: AttentionPage,
    waiting: () => true,
  },
  { name: "memories", title: "Memories", icon: "bookmark", group: "scope", list: MemoriesPage, item: MemoryPage },
  { name: "sources", title: "Sources", icon: "message", group: "scope", list: SourcesPage, item: SourcePage },
  {
    name: "review",
    title: "Review",
    icon: "inbox",
    group: "scope",
    list: ReviewPage,
    item: CandidatePage,
    waiting: ({ group }) => group === "Candidates",
  },
  { name: "handoffs", title: "Handoffs", icon: "swap", group: "scope", list: HandoffsPage, item: HandoffPage },
  {
    name: "conflicts",
    title: "Conflicts",
    icon: "branch",
    group: "scope",
    list: ConflictsPage,
    waiting: ({ group }) => group === "Conflicts",
  },
  { name: "forget", title: "Forget", icon: "close", group: "scope", list: ForgetPage, localOnly: true },
  {
    name: "traces",
    title: "Hook traces",
    icon: "pulse",
    group: "scope",
    list: TracesPage,
    item: TracePage,
    localOnly: true,
  },
  { name: "servers", title: "MCP servers", icon: "server", group: "machine", list: ServersPage, localOnly: true },
  { name: "doctor", title: "Doctor", icon: "shield", group: "machine", list: DoctorPage, localOnly: true },
  { name: "tokens", title: "Tokens", icon: "shield", group: "admin", list: TokensPage },
  { name: "audit", title: "Audit log", icon: "pulse", group: "admin", list: AuditPage },
];

export const PAGES: readonly Page[] = ALL.filter(({ localOnly, group }) => (IS_TEAM ? !localOnly : group !== "admin"));
