.PHONY: lint-benches
lint: lint-benches

lint-benches: $(VENV)/ready
	$(VENV)/bin/ruff check --no-cache benches
	$(VENV)/bin/ruff format --no-cache --check benches
	$(VENV)/bin/mypy --strict --cache-dir target/mypy benches
