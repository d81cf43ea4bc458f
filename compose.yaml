# The team server and its database. Untested: this file has never been run. See docs/team-server.md.
#   export POSTGRES_PASSWORD=$(openssl rand -hex 24)    # keep it: the database remembers the first one
#   docker compose up -d
#   docker compose exec cortex cortex token create --tenant acme --scopes '*' --role admin
services:
  database:
    image: pgvector/pgvector:pg17
    restart: unless-stopped
    environment:
      POSTGRES_DB: cortex
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD to letters and digits}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: ["CMD", "pg_isready", "-h", "127.0.0.1", "-U", "postgres", "-d", "cortex"]
      interval: 5s
      retries: 12

  cortex:
    build: .
    restart: unless-stopped
    init: true
    depends_on:
      database:
        condition: service_healthy
    environment:
      CORTEX_DATABASE_URL: postgres://postgres:${POSTGRES_PASSWORD}@database/cortex
    # Loopback only: other machines come in through a proxy that adds TLS.
    ports:
      - 127.0.0.1:7438:7438
    volumes:
      - home:/data
    # Longer than team.shutdown_seconds.
    stop_grace_period: 30s

volumes:
  database:
  home:
