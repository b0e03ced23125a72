# A production site. docs/operations.md says what goes in .env and deploy/tls/.
name: readsense

x-readsense: &readsense
  build: .
  init: true
  restart: unless-stopped
  env_file: .env
  environment:
    READSENSE_URL: ${READSENSE_URL:?the public https address}
    READSENSE_SECRET_KEY: ${READSENSE_SECRET_KEY:?make one with openssl rand -hex 32}
    DATABASE_URL: postgres://readsense:${POSTGRES_PASSWORD:?make one with openssl rand -hex 32}@postgres/readsense
    REDIS_URL: redis://redis/0
  volumes: [files:/data]
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_started}

services:
  migrate:
    <<: *readsense
    command: migrate
    restart: "no"
    healthcheck: {disable: true}
    depends_on:
      postgres: {condition: service_healthy}

  web:
    <<: *readsense
    command: web --host 0.0.0.0
    scale: 2
    ulimits: {nofile: 100000}

  live:
    <<: *readsense
    command: worker live
    healthcheck: {disable: true}

  long:
    <<: *readsense
    command: worker long
    scale: 2
    healthcheck: {disable: true}

  proxy:
    image: nginx:1.28
    restart: unless-stopped
    ports: ["80:80", "443:443"]
    ulimits: {nofile: 100000}
    volumes:
      - ./deploy/nginx.conf:/etc/nginx/nginx.conf:ro
      - ./deploy/tls:/etc/nginx/tls:ro
    depends_on:
      # nginx looks up the web containers when it starts.
      web: {condition: service_healthy, restart: true}

  postgres:
    image: postgres:17
    restart: unless-stopped
    command: postgres -c max_connections=200
    shm_size: 256m
    environment:
      POSTGRES_USER: readsense
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?make one with openssl rand -hex 32}
    volumes: [database:/var/lib/postgresql/data]
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username readsense
      interval: 3s
      retries: 40

  redis:
    image: redis:7.2
    restart: unless-stopped
    # The database says what is due, so Redis need keep nothing.
    command: [redis-server, --save, ""]

volumes:
  database:
  files:
