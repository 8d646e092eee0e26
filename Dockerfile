# Any Debian 12 with Node 22 and npm will do.
ARG BASE=node:22-bookworm-slim

FROM ${BASE} AS build
WORKDIR /source
COPY . .
RUN node scripts/set-up.mjs
RUN npx pnpm --filter shuck-server-app deploy --prod --legacy --ignore-scripts /app

FROM ${BASE}
RUN apt-get update \
  && apt-get install -y --no-install-recommends \
    tini bubblewrap ca-certificates procps python3 openssh-client postgresql-client mariadb-client redis-tools sqlite3 \
  && rm -rf /var/lib/apt/lists/* \
  && useradd --create-home --uid 10001 shuck \
  && install -d -o shuck -g shuck /workspace
# The kernel hides the environment of a program whose file cannot be read, and tini's holds SHUCK_TOKEN.
RUN chmod 711 /usr/bin/tini
# Owned by root, so that no program can change the server that runs it.
COPY --from=build /app /app
COPY scripts/start-in-image.sh /app/start.sh
RUN ln -s /app/node_modules/@shuck/cli/dist/shuck.js /usr/local/bin/shuck
ENV SHUCK_HOST=0.0.0.0 LANG=C.UTF-8
USER shuck
# The sandbox does not let programs write to a working folder that is HOME.
WORKDIR /workspace
EXPOSE 3000
# tini collects the background children that programs leave behind.
ENTRYPOINT ["tini", "--", "sh", "/app/start.sh"]
CMD ["node", "/app/dist/server.js"]
