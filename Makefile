# make demo      build, and find the bugs in examples/service
# make build     leave target/release/cupper
# make test      run the tests
# make lint      run the formatters' checks and the linters
# make jar       leave target/cupper-junit.jar, which has @Verify for JUnit 5
# make vsix      leave target/cupper.vsix, the extension for VS Code
# make package   leave an archive in target/ that runs unpacked wherever there is a JDK
#
# Each gets what it lacks: scripts/setup finds or installs a JDK and the test tools, and build/z3.rs fetches Z3.

.PHONY: build demo test test-rust test-newest-jdk test-benchexec lint lint-rust lint-scripts package setup
.DELETE_ON_ERROR:
.NOTPARALLEL:

# A binary built here falls back on this JDK, so it works even if the JDK was fetched and is not on the PATH.
CARGO = jdk=$$(scripts/setup jdk) && JAVA_HOME="$$jdk" CUPPER_FALLBACK_JDK="$$jdk" cargo
# Outside CI, a release that cannot be had is replaced by any other, after a message.
TEST_JDK = scripts/setup jdk $(1) $(if $(CI),,|| scripts/setup jdk)
VENV = target/venv
PACKAGE = cupper-$(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)-linux-$(shell uname -m)

build: setup
	$(CARGO) build --release --locked

# Exit code 1 says that a violation was found.
demo: build
	jdk=$$(scripts/setup jdk) && cd examples/service && "$$jdk/bin/javac" -g -d target/classes src/main/java/com/example/billing/*.java
	cd examples/service && ../../target/release/cupper check; test $$? = 1

setup:
ifndef CUPPER_Z3_DIR
	@scripts/setup pip
endif

$(VENV)/ready: scripts/requirements.txt
	scripts/setup pip
	python3 -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --requirement $<
	touch $@

test: test-rust test-newest-jdk test-benchexec

test-rust: setup
	@scripts/setup need nvim neovim
	@scripts/setup need /usr/share/java/junit-platform-console.jar junit5
	@scripts/setup need /usr/share/java/junit4.jar junit4
	@scripts/setup need /usr/share/java/assertj-core.jar libassertj-core-java
	@scripts/setup need /usr/share/java/logback-classic.jar liblogback-java
	@scripts/setup need /usr/share/java/log4j-api.jar liblog4j2-java
	@scripts/setup need /usr/share/java/commons-logging.jar libcommons-logging-java
	oldest=$$($(call TEST_JDK,17)) && nats=$$(scripts/setup nats) && export CUPPER_JDK="$$oldest" NATS_SERVER="$$nats" \
		&& $(CARGO) test --locked

# What depends on the JDK's own classes, again on the newest JDK.
test-newest-jdk: setup
	newest=$$($(call TEST_JDK,25)) && export CUPPER_JDK="$$newest" && $(CARGO) test --locked --lib --test it -- conformance:: pitfalls:: jdk:: differential:: \
		&& $(CARGO) test --locked --test programs

test-benchexec: test-rust $(VENV)/ready
	$(VENV)/bin/python -m unittest discover --start-directory examples/benchexec

lint: lint-rust lint-scripts

lint-rust: setup
	cargo fmt --check
	$(CARGO) clippy --locked --all-targets -- -D warnings

lint-scripts: $(VENV)/ready
	@scripts/setup need shellcheck shellcheck
	@scripts/setup need luacheck lua-check
	shellcheck scripts/setup .ci/run
	luacheck --quiet --globals vim -- tests/it/lsp
	$(VENV)/bin/ruff check --no-cache examples/benchexec
	$(VENV)/bin/ruff format --no-cache --check examples/benchexec
	$(VENV)/bin/mypy --strict --follow-untyped-imports --allow-untyped-calls --cache-dir target/mypy examples/benchexec/cupper.py

package: build jar vsix
	rm -rf target/$(PACKAGE)
	install -D -s target/release/cupper target/$(PACKAGE)/bin/cupper
	install -D -t target/$(PACKAGE)/lib/cupper "$$(readelf -d target/release/cupper | sed -n 's/.*lib\/cupper:\(.*\)]/\1/p')/libz3.so"
	install -D -m 644 -t target/$(PACKAGE)/share/java $(JAR)
	install -D -m 644 -t target/$(PACKAGE)/share/vscode $(VSIX)
	cp -r README.md docs proto target/$(PACKAGE)
	install -D -m 644 -t target/$(PACKAGE)/examples examples/*.java examples/benchexec/cupper.py
	cp -r --parents examples/service/*.*ml examples/service/src target/$(PACKAGE)
	tar -C target -czf target/$(PACKAGE).tar.gz $(PACKAGE)

# Each adds its own targets to `test` and `lint`.
include $(wildcard benches/*.mk dashboard/*.mk deploy/*.mk examples/*/*.mk junit/*.mk vscode/*.mk)
