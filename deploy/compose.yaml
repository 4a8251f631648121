# A front, a broker and two workers on one host. In this folder:
#   echo "ci $(openssl rand -hex 32)" > tokens
#   echo "NATS_PASSWORD=p$(openssl rand -hex 32)" > .env
#   docker compose up --build --detach --scale worker=4
name: cupper

x-cupper: &cupper
  image: cupper:0.1.0
  restart: unless-stopped
  depends_on: [nats]
  # Longer than --drain-seconds.
  stop_grace_period: 30s
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  nats:
    image: nats:2.9
    command: [--jetstream, --store_dir, /data, --user, cupper, --pass, "${NATS_PASSWORD:?put one in .env}"]
    restart: unless-stopped
    networks: [broker]

  front:
    <<: *cupper
    build: { context: .., dockerfile: deploy/Dockerfile }
    command: [serve]
    environment:
      CUPPER_NATS: nats://cupper:${NATS_PASSWORD}@nats:4222
      CUPPER_TOKENS_FILE: /run/secrets/tokens
      # The port is open on this host's loopback only.
      CUPPER_ALLOW_PLAINTEXT: "true"
    ports: ["127.0.0.1:7878:7878"]
    secrets: [tokens]
    volumes: ["data:/var/lib/cupper"]
    networks: [broker, default]

  worker:
    <<: *cupper
    # The front's build makes the image.
    pull_policy: never
    command: [worker]
    environment:
      CUPPER_NATS: nats://cupper:${NATS_PASSWORD}@nats:4222
      CUPPER_WORKERS: "2"
      CUPPER_TOTAL_MEMORY: "4096"
    deploy: { replicas: 2 }
    networks: [broker]

networks:
  broker: { internal: true }

volumes:
  data:

secrets:
  tokens: { file: ./tokens }
