# Three hosts, their database and a balancer. docs/hosts.md says how to start it.
# This file has been checked, but not run.
name: cellblock

x-host: &host
  build: {context: .., dockerfile: deploy/Dockerfile}
  # Each container has one address, which it advertises.
  command: [serve, --listen, "0.0.0.0:8080", --require, "userns,pidns,netns,ipcns"]
  environment:
    CELLBLOCK_TOKEN: ${CELLBLOCK_TOKEN:?set it to 32 random characters or more}
    CELLBLOCK_STORE: postgres://cellblock:${POSTGRES_PASSWORD:?set it to random letters and digits}@postgres/cellblock
  depends_on: [postgres]
  init: true
  restart: unless-stopped
  # More than service.drainMs, 5 s for the last answers, and 5 s for the log.
  stop_grace_period: 45s
  # Admission reads this limit, and promises three quarters of it.
  mem_limit: 4g
  ulimits: {nofile: 65536}
  cap_drop: [ALL]
  security_opt:
    - no-new-privileges:true
    # Docker's own filter forbids the namespaces of workers, which have a far narrower filter of their own.
    - seccomp:unconfined

services:
  host1: *host
  host2: *host
  host3: *host

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: cellblock
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it to random letters and digits}
    volumes: ["runs:/var/lib/postgresql/data"]
    restart: unless-stopped

  balancer:
    image: nginx:1.28
    volumes: ["./nginx.conf:/etc/nginx/conf.d/default.conf:ro"]
    # Tokens cross these in the clear. End TLS in front before you publish them further.
    ports: ["127.0.0.1:8080:8080", "127.0.0.1:8081:8081"]
    depends_on: [host1, host2, host3]
    restart: unless-stopped

volumes:
  runs:
