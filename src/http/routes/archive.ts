import type { Route } from "../route.js";

export const archiveRoutes: Route[] = [];
