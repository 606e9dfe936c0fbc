# docker compose up                   the single service
# docker compose --profile demo up    adds an RTSP camera with rendered walkers
# The profile `cluster` needs the secrets that docker/cluster_env.py writes: see docs/cluster.md.
name: gaitwatch

x-image: &image
  build:
    context: .
    dockerfile: docker/Dockerfile
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

# A setting without a value takes it from .env or the shell. Host, port and data folder are the image's.
x-shared: &shared
  GAITWATCH_NATS_URL:
  GAITWATCH_CLUSTER_KEY:
  GAITWATCH_MEDIA_DIR:
  GAITWATCH_LOG_FORMAT:

services:
  gaitwatch:
    <<: *image
    ports:
      - "127.0.0.1:8000:8000"
    environment:
      <<: *shared
      GAITWATCH_ADMIN_KEY:  # unless set, the first start makes a key and prints it: docker compose logs gaitwatch
      GAITWATCH_TLS_CERT:
      GAITWATCH_TLS_KEY:
      GAITWATCH_DATABASE_URL:
      GAITWATCH_ENCRYPTION_KEY:
      GAITWATCH_ENCRYPTION_KEY_FILE:
      GAITWATCH_EVENT_DAYS:
      GAITWATCH_AUDIT_DAYS:
      GAITWATCH_PROJECTION:
      GAITWATCH_VERIFY_ONLY:
      GAITWATCH_UPLOAD_WORKERS:
      GAITWATCH_MAX_UPLOAD_MB:
      GAITWATCH_MAX_UPLOADS:
      GAITWATCH_MAX_ANALYSIS_S:
      GAITWATCH_MQTT_URL:
      GAITWATCH_MQTT_PREFIX:
      GAITWATCH_MQTT_DISCOVERY_PREFIX:
      FORWARDED_ALLOW_IPS:
    volumes:
      - data:/data
    networks: [default, database]
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - |
          import httpx, os
          scheme = "https" if os.environ.get("GAITWATCH_TLS_CERT") else "http"
          httpx.get(f"{scheme}://127.0.0.1:8000/health", verify=False, trust_env=False).raise_for_status()
      start_period: 60s
    depends_on:
      postgres: { condition: service_healthy, required: false }
      nats: { condition: service_started, required: false }

  worker:
    <<: *image
    profiles: [cluster]
    command: [worker]
    environment:  # never the database's URL or a key to the data
      <<: *shared
      GAITWATCH_CAPACITY:
      GAITWATCH_LABELS:
    depends_on: [nats]

  postgres:
    profiles: [cluster]
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: gaitwatch
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-}  # the image refuses to start without one
    volumes:
      - database:/var/lib/postgresql/data
    networks: [database]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, gaitwatch]
      interval: 5s
      start_period: 30s

  nats:
    profiles: [cluster]
    image: nats:2-alpine
    restart: unless-stopped
    entrypoint: [sh, -c, 'test -n "$$NATS_PASSWORD" && exec nats-server -c /etc/gaitwatch/nats.conf']
    environment:
      NATS_PASSWORD: ${NATS_PASSWORD:-}
    volumes:
      - ./docker/nats.conf:/etc/gaitwatch/nats.conf:ro
      - broker:/data

  samples:
    <<: *image
    profiles: [demo]
    restart: "no"
    entrypoint: [sh, -c, "test -f /data/samples/who.mp4 || gaitwatch samples /data/samples"]
    volumes:
      - samples:/data

  camera:
    profiles: [demo]
    image: bluenviron/mediamtx:latest-ffmpeg
    restart: unless-stopped
    volumes:
      - ./docker/mediamtx.yml:/mediamtx.yml:ro
      - samples:/data:ro
    depends_on:
      samples: { condition: service_completed_successfully }

networks:
  database:
    internal: true  # workers cannot reach it

volumes:
  data:
  database:
  broker:
  samples:
