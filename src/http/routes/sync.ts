import type { Route } from "../route.js";

export const syncRoutes: Route[] = [];
