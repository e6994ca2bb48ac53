# The App on PostgreSQL. Put the two files that `taintgate app create` saves
# beside this one, then:
#
#   echo "POSTGRES_PASSWORD=$(openssl rand -hex 24)" > .env
#   echo "GATE_USER=$(id -u):$(id -g)" >> .env
#   docker compose up --build --detach
#
# Each replica takes one of the loopback ports below. Put a proxy that ends TLS
# in front of them, and pass it only POST /webhook.
name: taintgate

services:
  gate:
    build: ..
    command: [serve]
    # The key has mode 0600, so the server runs as its owner.
    user: ${GATE_USER:?set GATE_USER in .env}
    env_file: taintgate.env
    environment:
      TAINTGATE_LISTEN: 0.0.0.0:8080
      TAINTGATE_PRIVATE_KEY_FILE: /run/secrets/key
      TAINTGATE_DATABASE: postgres://taintgate:${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}@database/taintgate?sslmode=disable
    secrets: [key]
    ports: ["127.0.0.1:8080-8081:8080"]
    deploy: {replicas: 2}
    depends_on:
      database: {condition: service_healthy}
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    restart: unless-stopped
    stop_grace_period: 1m

  database:
    image: postgres:15
    environment:
      POSTGRES_USER: taintgate
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["data:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=taintgate]
      interval: 5s
      retries: 12
    restart: unless-stopped

secrets:
  key: {file: taintgate.private-key.pem}

volumes:
  data:
