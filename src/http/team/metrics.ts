import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";
import type { Pool } from "../../memory/tokens.js";

/** Labels are route templates and statuses: no tenant, scope or path, so they are few and give nothing away. */
export class Metrics {
  readonly registry = new Registry();

  readonly requests = new Counter({
    name: "cortex_http_requests_total",
    help: "Requests that were answered.",
    labelNames: ["method", "route", "status"],
    registers: [this.registry],
  });

  readonly seconds = new Histogram({
    name: "cortex_http_request_duration_seconds",
    help: "Time from a request to its reply.",
    labelNames: ["method", "route"],
    registers: [this.registry],
  });

  readonly databaseUp = new Gauge({
    name: "cortex_database_up",
    help: "1 when the database answers.",
    registers: [this.registry],
  });

  readonly auditFailures = new Counter({
    name: "cortex_audit_failures_total",
    help: "Requests whose audit entry could not be stored.",
    registers: [this.registry],
  });

  constructor(pool: Pool) {
    new Gauge({
      name: "cortex_database_connections",
      help: "Connections that are open and idle, and requests that are waiting for one.",
      labelNames: ["state"],
      registers: [this.registry],
      collect() {
        for (const [state, count] of Object.entries(pool.counts)) this.set({ state }, count);
      },
    });
    collectDefaultMetrics({ register: this.registry });
  }
}
