.PHONY: vsix lint-vscode test-vscode
lint: lint-vscode
test: test-vscode

VSIX = target/cupper.vsix
VSCODE_MODULES = vscode/node_modules/.package-lock.json

vsix: $(VSIX)

$(VSCODE_MODULES): vscode/package-lock.json
	@scripts/setup need npm npm
	cd vscode && npm ci --ignore-scripts --no-audit --no-fund

$(VSIX): $(VSCODE_MODULES) $(wildcard vscode/src/*.ts) vscode/package.json vscode/README.md vscode/proved.svg
	mkdir -p target && cd vscode && npm run --silent build && npm run --silent package

lint-vscode: $(VSCODE_MODULES)
	cd vscode && npm run --silent lint

test-vscode: test-rust $(VSIX)
	@scripts/setup need "$${CHROMIUM:-chromium}" chromium
	editor=$$(scripts/setup code-server) && cd vscode && CODE_SERVER="$$editor" npm test
