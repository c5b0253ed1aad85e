#!/usr/bin/env bash
# Checks all written Go and every script. The generated SDK is only compiled.
# shellcheck source-path=SCRIPTDIR source=lab/env.sh
source "$(dirname "$0")/lab/env.sh"
"$HERE/tools.sh" lint
cd "$REPO" || exit
# golangci-lint caches a finding with its file's path, and reads that file again for a nolint comment. A cache that two
# checkouts share therefore reports findings in the other one, so each has its own.
GOLANGCI_LINT_CACHE=$LAB_CACHE/lint-cache/$(git hash-object --stdin <<<"$REPO")
export GOLANGCI_LINT_CACHE

git ls-files -z --cached --others --exclude-standard '*.sh' .ci/run | xargs -0 shellcheck --external-sources
go -C sdk build ./...
for module in . examples/go tests tests/lab; do
  echo "lint: $module"
  (
    cd "$module" || exit
    go vet ./...
    golangci-lint run --config "$REPO/.golangci.yml" ./...
  )
done
