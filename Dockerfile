# Debian and not Alpine: the embedded database's lock is a binary that ships for glibc.
FROM node:22-bookworm-slim AS base
WORKDIR /app
COPY package.json package-lock.json ./

FROM base AS build
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN npm run build && find dist -name '*.tsbuildinfo' -delete

FROM base AS dependencies
RUN npm ci --omit=dev --ignore-scripts --no-audit --no-fund

FROM base
COPY --from=dependencies /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY skills skills
COPY templates templates
RUN chmod +x dist/cli/main.js \
  && ln -s /app/dist/cli/main.js /usr/local/bin/purser \
  && mkdir conf \
  && install -d -m 700 -o node -g node data

# The user `node`, by number so that Kubernetes can tell that it is not root.
USER 1000:1000
ENV NODE_ENV=production PURSER_HOST=0.0.0.0 PURSER_PORT=7420
VOLUME /app/data
EXPOSE 7420
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s CMD ["node", "-e", \
  "const { PURSER_PORT: port, PURSER_PREFIX: prefix = '' } = process.env; fetch(`http://127.0.0.1:${port}${path.join('/', prefix, 'readyz')}`).then(({ ok }) => process.exit(ok ? 0 : 1), () => process.exit(1))"]

# No shell and no npm in between, so SIGTERM reaches the server.
ENTRYPOINT ["node", "/app/dist/cli/main.js"]
CMD ["serve"]
