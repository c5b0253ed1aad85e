#!/usr/bin/env bash
# Checks all written Go and every script. The generated SDK is only compiled.
# shellcheck source-path=SCRIPTDIR source=lab/env.sh
source "$(dirname "$0")/lab/env.sh"
"$HERE/tools.sh" lint
cd "$REPO" || exit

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
