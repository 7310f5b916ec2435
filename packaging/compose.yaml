# A server with its database. See docs/installing.md.
name: bpelrun

services:
  bpelrun:
    build: ..
    command: [serve, --config, /etc/bpelrun/bpelrun.yaml]
    environment:
      BPELRUN_STORE: postgres://bpelrun@database/bpelrun
      BPELRUN_BASE_URL: http://localhost:8080
      BPELRUN_ADMIN_TOKEN: ${BPELRUN_ADMIN_TOKEN:?set it to a secret of at least 16 bytes}
      PGPASSWORD: ${DATABASE_PASSWORD:?set it to a password for the database}
    volumes:
      # A mount of the file alone would go on showing the old content after an editor has replaced it.
      - ./settings:/etc/bpelrun:ro
    ports: ["127.0.0.1:8080:8080"]
    depends_on:
      database: {condition: service_healthy}
    # With unless-stopped, the signal of a reload may count as a stop by hand.
    restart: always
    read_only: true
    tmpfs: ["/tmp:mode=1777"]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

  database:
    image: postgres:17
    environment:
      POSTGRES_USER: bpelrun
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD:?set it to a password for the database}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # While the image sets up a new database, its server answers on the socket, but not yet by TCP.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, bpelrun]
      interval: 2s
      retries: 30
    restart: always

volumes:
  database:
