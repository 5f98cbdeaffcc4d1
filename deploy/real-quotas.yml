# Real CPU quotas. This gives the node Docker's socket, which is root on the host: read docs/real-quotas.md first.
# docker compose -f docker-compose.yml -f deploy/real-quotas.yml up --build --wait

x-scenario: &scenario
  LEANRIC_SCENARIO: ${LEANRIC_SCENARIO:-vrain-testbed}

services:
  e2-node:
    environment:
      <<: *scenario
      LEANRIC_QUOTAS: docker
      LEANRIC_WORKER_GROUP: ${COMPOSE_PROJECT_NAME}
      LEANRIC_WORKER_SCALE:
      LEANRIC_WORKER_PLAY_S:
      LEANRIC_QUOTA_TIMEOUT_S:
    group_add: ["${LEANRIC_DOCKER_GID:?set it to the group of Docker's socket, as stat -c %g prints it}"]
    volumes: ["${LEANRIC_DOCKER_SOCKET:-/var/run/docker.sock}:/var/run/docker.sock"]
    networks: [default, workers]
    depends_on: [worker]  # so that they are still there when it stops, and restores their limits

  es-xapp:
    environment: *scenario

  vran-xapp:
    environment: *scenario

  # It has no health check, which would spend the cell's quota, and no `cpus`, with which Docker refuses a quota.
  worker:
    image: ${LEANRIC_IMAGE:-leanric:dev}
    pull_policy: never
    entrypoint: [python, -m, e2_node.quotas.worker, --host, 0.0.0.0]
    labels:
      leanric/worker-of: ${COMPOSE_PROJECT_NAME}
    deploy:
      replicas: ${LEANRIC_WORKERS:-2}
    networks: [workers]
    restart: unless-stopped
    init: true
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

networks:
  workers: {internal: true}
