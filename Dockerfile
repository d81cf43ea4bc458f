# The team server. Untested: this image has never been built. See docs/team-server.md.
FROM node:20-bookworm AS build
WORKDIR /app
COPY . .
# `npm ci` also builds the package, through its `prepare` script.
RUN npm ci && npm prune --omit=dev --ignore-scripts

FROM node:20-bookworm-slim
WORKDIR /app
COPY --from=build /app/package.json ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
RUN chmod +x dist/cli/main.js && ln -s /app/dist/cli/main.js /usr/local/bin/cortex \
  && install -d -o node -g node /data
USER node
# /data holds no more than the settings and the embedding model.
ENV CORTEX_HOME=/data CORTEX_HTTP_HOST=0.0.0.0
EXPOSE 7438
HEALTHCHECK CMD ["node", "-e", "fetch('http://127.0.0.1:7438/ready').then((reply) => process.exit(reply.ok ? 0 : 1))"]
ENTRYPOINT ["cortex"]
CMD ["serve"]
