# One server and two workers on Postgres. The three secrets come from the environment.
x-tamis: &tamis
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 40s
  # Chromium's sandbox needs user namespaces, which Docker's own profile forbids.
  security_opt: ["seccomp=./seccomp.json", "no-new-privileges:true"]
  cap_drop: [ALL]
  depends_on:
    postgres:
      condition: service_healthy
  environment:
    TAMIS_DATABASE_URL: postgresql://tamis@postgres/tamis
    PGPASSWORD: ${POSTGRES_PASSWORD:?} # outside the URL, so that it may hold any character
    TAMIS_API_KEY: ${TAMIS_API_KEY:?}
    TAMIS_SECRET_KEY: ${TAMIS_SECRET_KEY:?}

services:
  server:
    <<: *tamis
    ports: ["127.0.0.1:8470:8470"]
  worker:
    <<: *tamis
    command: ["worker"]
    deploy:
      replicas: 2
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: tamis
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: ["CMD", "pg_isready", "-h", "127.0.0.1", "-U", "tamis"]
      interval: 2s
      retries: 30

volumes:
  postgres:
