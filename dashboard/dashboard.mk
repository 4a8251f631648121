# Building Cupper needs none of this: the server embeds dashboard/dist, which `make dashboard` rewrites.
.PHONY: dashboard lint-dashboard test-dashboard
lint: lint-dashboard
test: test-dashboard

NODE_MODULES = dashboard/node_modules/.package-lock.json
TYPESCRIPT_STUBS = dashboard/src/gen/cupper/v1/cupper_pb.ts

$(NODE_MODULES): dashboard/package-lock.json
	@scripts/setup need npm npm
	cd dashboard && npm ci --ignore-scripts --no-audit --no-fund

$(TYPESCRIPT_STUBS): $(wildcard proto/cupper/v1/*.proto) $(NODE_MODULES)
	cd dashboard && npm run --silent generate

dashboard: $(TYPESCRIPT_STUBS)
	cd dashboard && npm run --silent build

lint-dashboard: $(TYPESCRIPT_STUBS)
	cd dashboard && npm run --silent lint && npm run --silent build -- --check

test-dashboard: test-rust $(TYPESCRIPT_STUBS)
	@scripts/setup need "$${CHROMIUM:-chromium}" chromium
	@scripts/setup need "$${FIREFOX:-firefox-esr}" firefox-esr
	@scripts/setup need "$${NGINX:-/usr/sbin/nginx}" nginx-light
	@scripts/setup need openssl openssl
	jdk=$$(scripts/setup jdk) && nats=$$(scripts/setup nats) && cd dashboard && PATH="$$jdk/bin:$$PATH" NATS_SERVER="$$nats" npm test
