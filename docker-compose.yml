services:
  gaitwatch:
    build:
      context: .
      dockerfile: docker/Dockerfile
    init: true
    restart: unless-stopped
    ports:
      - "127.0.0.1:8000:8000"
    environment:
      # Left empty, the first start makes a key and prints it: docker compose logs gaitwatch
      GAITWATCH_ADMIN_KEY: ${GAITWATCH_ADMIN_KEY:-}
    volumes:
      - data:/data

volumes:
  data:
