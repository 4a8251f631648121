# Gates the pull requests of a Maven project. Copy it to .github/workflows/, and set the repository variable
# CUPPER_URL to where you keep the archive that `make package` leaves.
name: Cupper

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read
  security-events: write

jobs:
  check:
    runs-on: ubuntu-latest
    env:
      CUPPER_DATA_DIR: ${{ github.workspace }}/.cupper
    steps:
      - uses: actions/checkout@v5

      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 17
          cache: maven

      - name: Install Cupper
        env:
          CUPPER_URL: ${{ vars.CUPPER_URL }}
        run: |
          mkdir "$RUNNER_TEMP/cupper"
          curl --fail --silent --show-error --location "$CUPPER_URL" | tar -xz --strip-components 1 -C "$RUNNER_TEMP/cupper"
          echo "$RUNNER_TEMP/cupper/bin" >> "$GITHUB_PATH"

      - name: Keep verdicts between runs
        uses: actions/cache@v4
        with:
          path: .cupper
          key: cupper-${{ github.sha }}
          restore-keys: cupper-

      - name: Build
        run: mvn --batch-mode compile dependency:copy-dependencies

      - name: Check
        id: check
        run: cupper check

      # This run reuses the verdicts of the last. Exit code 1 has already failed the job.
      - name: Write SARIF
        id: sarif
        if: ${{ !cancelled() && steps.check.outcome != 'skipped' }}
        run: cupper check --format sarif > cupper.sarif || test $? = 1

      - uses: github/codeql-action/upload-sarif@v4
        if: ${{ !cancelled() && steps.sarif.outcome == 'success' }}
        with:
          sarif_file: cupper.sarif
          category: cupper
