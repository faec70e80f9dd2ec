# Three relay nodes, NATS and a load balancer. Compose's `config` accepts it; no container engine has run it.
name: tabwright

x-node: &node
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  environment:
    TABWRIGHT_NATS_URL: nats://nats:4222
    TABWRIGHT_NATS_TOKEN: ${NATS_TOKEN:?Set NATS_TOKEN}
    TABWRIGHT_API_KEY: ${TABWRIGHT_API_KEY:?Set TABWRIGHT_API_KEY}
    TABWRIGHT_JWT_SECRET: ${TABWRIGHT_JWT_SECRET:?Set TABWRIGHT_JWT_SECRET}
    TABWRIGHT_JWT_AUDIENCE: ${TABWRIGHT_JWT_AUDIENCE:-}
    TABWRIGHT_JWT_USER_CLAIM: ${TABWRIGHT_JWT_USER_CLAIM:-}
    BROWSERHAND_TOKEN: ${BROWSERHAND_TOKEN:?Set BROWSERHAND_TOKEN}
  # The drain's 45 s, and 10 s to close.
  stop_grace_period: 60s
  restart: unless-stopped
  depends_on: [nats]
  ulimits:
    nofile: 65536

services:
  node1: *node
  node2: *node
  node3: *node

  nats:
    image: nats:2-alpine
    command: ["--auth", "${NATS_TOKEN:?Set NATS_TOKEN}"]
    restart: unless-stopped

  balancer:
    image: nginx:1.28-alpine
    ports: ["127.0.0.1:29981:80"]
    volumes: ["./nginx.conf:/etc/nginx/nginx.conf:ro"]
    restart: unless-stopped
    depends_on: [node1, node2, node3]
    ulimits:
      nofile: 65536
