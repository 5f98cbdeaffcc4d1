# docker compose up --build --wait
# docker compose exec ric leanric link     prints the dashboard's link
name: leanric

x-service: &service
  image: ${LEANRIC_IMAGE:-leanric:dev}
  pull_policy: never  # it is built here, by the service `ric`
  restart: unless-stopped
  init: true
  read_only: true
  tmpfs: ["/tmp:mode=1777,size=64m"]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  healthcheck:
    test: [CMD, bash, /opt/leanric/ready.sh]
    interval: 2s
    timeout: 3s
    start_period: 60s
  logging:
    driver: json-file
    options: {max-size: 10m, max-file: "3"}

# A variable with no value is passed on from your shell or .env.
x-peer-environment: &peer-environment
  LEANRIC_RIC_ADDRESS: tcp://ric:36421
  LEANRIC_SCENARIO:
  LEANRIC_SEED:
  LEANRIC_SET:
  LEANRIC_SPEED:
  LEANRIC_ES:
  LEANRIC_VRAN:

x-xapp: &xapp
  <<: *service
  environment: *peer-environment
  volumes: ["xapp-keys:/var/lib/leanric/keys/xapp:ro"]

services:
  ric:
    <<: *service
    build: {context: ., dockerfile: deploy/Dockerfile}
    command: [serve, ric]
    environment:
      LEANRIC_HOST: 0.0.0.0
      LEANRIC_PORT: ${LEANRIC_PORT:-8080}
      LEANRIC_BUS_ADDRESS: tcp://0.0.0.0:36421
      LEANRIC_OPEN_READS: "true"  # only while the port below is on loopback
    ports: ["127.0.0.1:${LEANRIC_PORT:-8080}:${LEANRIC_PORT:-8080}"]
    # The RIC makes the token and every role's keys on its first start.
    volumes:
      - state:/var/lib/leanric/state
      - ric-keys:/var/lib/leanric/keys/ric
      - node-keys:/var/lib/leanric/keys/node
      - xapp-keys:/var/lib/leanric/keys/xapp

  e2-node:
    <<: *service
    command: [serve, e2-node]
    environment: *peer-environment
    volumes: ["node-keys:/var/lib/leanric/keys/node:ro"]

  es-xapp:
    <<: *xapp
    command: [serve, es-xapp]

  vran-xapp:
    <<: *xapp
    command: [serve, vran-xapp]

volumes:
  state:
  ric-keys:
  node-keys:
  xapp-keys:
