# Building Cupper needs none of this: the server embeds dashboard/dist, which is committed.
.PHONY: dashboard dashboard-lint dashboard-test

dashboard/node_modules/.package-lock.json: dashboard/package-lock.json
	cd dashboard && npm ci --ignore-scripts --no-audit --no-fund

dashboard/src/gen/cupper/v1/cupper_pb.ts: proto/cupper/v1/cupper.proto dashboard/node_modules/.package-lock.json
	cd dashboard && npm run --silent generate

# Rebuilds dashboard/dist.
dashboard: dashboard/src/gen/cupper/v1/cupper_pb.ts
	cd dashboard && npm run --silent build

dashboard-lint: dashboard/src/gen/cupper/v1/cupper_pb.ts
	cd dashboard && npm run --silent lint && npm run --silent build -- --check

# Drives target/debug/cupper, or $CUPPER, in the chromium on the PATH, or $CHROMIUM.
dashboard-test: dashboard/node_modules/.package-lock.json
	@command -v "$${CHROMIUM:-chromium}" >/dev/null || \
	  { apt-get update -qq && apt-get install -y -qq --no-install-recommends chromium; } || \
	  { echo "Install Chromium, or name a browser in CHROMIUM." >&2; exit 1; }
	cd dashboard && npm test
