# A relay node, with no browser of its own. Its steps were run by hand; no container engine has built it.
# From the repository's root: docker build -f deploy/Dockerfile -t tabwright .
FROM node:22-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build

FROM node:22-slim
WORKDIR /app
COPY --from=build /app/package.json ./
COPY --from=build /app/dist dist
USER node
WORKDIR /home/node
EXPOSE 29981
HEALTHCHECK CMD ["node", "-e", "fetch('http://127.0.0.1:29981/healthz').then((reply) => process.exit(reply.ok ? 0 : 1))"]
# Without a shell or npm in between, SIGTERM reaches the node and starts its drain.
CMD ["node", "/app/dist/bin.js", "serve", "--host", "0.0.0.0"]
