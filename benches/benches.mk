.PHONY: lint-benches test-greedy
lint: lint-benches
test: test-greedy

lint-benches: $(VENV)/ready
	$(VENV)/bin/ruff check --no-cache benches
	$(VENV)/bin/ruff format --no-cache --check benches
	$(VENV)/bin/mypy --strict --cache-dir target/mypy benches

test-greedy: test-rust
	jdk=$$(scripts/setup jdk) && PATH="$$jdk/bin:$$PATH" python3 -B -m unittest discover --start-directory benches
