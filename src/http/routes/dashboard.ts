import type { LocalRoutes, Route } from "../route.js";

export const dashboardRoutes: Route[] = [];

export const localDashboardRoutes: LocalRoutes = () => [];
