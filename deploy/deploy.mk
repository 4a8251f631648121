.PHONY: lint-deploy
lint: lint-deploy

# systemd-analyze wants the unit's program to exist, so it checks a copy that names one that does.
lint-deploy: $(VENV)/ready
	@scripts/setup need systemd-analyze systemd
	$(VENV)/bin/hadolint deploy/Dockerfile
	$(VENV)/bin/kubernetes-validate --strict deploy/kubernetes/*.yaml deploy/cluster/*.yaml
	$(VENV)/bin/check-jsonschema --builtin-schema vendor.compose-spec deploy/compose.yaml
	sed 's|/opt/cupper/bin/cupper|/bin/true|' deploy/cupper.service > target/cupper.service
	systemd-analyze verify --recursive-errors=no target/cupper.service
	systemd-analyze security --offline=true --threshold=20 --no-pager target/cupper.service | tail -n 1 | grep OK
