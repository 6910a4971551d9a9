ARG NODE=26

# This image has the compiler that SQLite needs where its prebuilt binary can't be had.
FROM node:${NODE}-trixie AS build
WORKDIR /app
COPY package.json package-lock.json ./
COPY scripts/prepare.js scripts/
RUN npm ci --include=dev
COPY . .
RUN npm run build && npm prune --omit=dev

FROM node:${NODE}-trixie-slim
RUN apt-get update \
  && apt-get install -y --no-install-recommends \
    ca-certificates chromium espeak-ng ffmpeg fonts-liberation git openssh-client \
    poppler-utils tesseract-ocr tini \
  && rm -rf /var/lib/apt/lists/* \
  && install -d -o node -g node -m 700 /data \
  && ln -s /app/dist/reeve.js /usr/local/bin/reeve
COPY --from=build /app/package.json /app/scripts/container.sh /app/
COPY --from=build /app/node_modules /app/node_modules
COPY --from=build /app/dist /app/dist
COPY --from=build /app/docs/slack-manifest.yaml /app/docs/

ENV NODE_ENV=production REEVE_HOME=/data REEVE_WATCHDOG=120
USER node
WORKDIR /data
VOLUME /data
EXPOSE 7337
HEALTHCHECK --interval=30s --timeout=10s --start-period=60s \
  CMD ["node", "-e", "fetch('http://127.0.0.1:7337/healthz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
# The watchdog could not kill Reeve if that were process 1.
ENTRYPOINT ["tini", "--", "sh", "/app/container.sh"]
CMD ["start"]
