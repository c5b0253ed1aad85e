#!/usr/bin/env bash
# Installs an example's dependencies as a user would, in a copy under the cache, and type-checks it with its runner.
# Usage: prepare.sh typescript | python
# shellcheck source-path=SCRIPTDIR source=../lab/env.sh
source "$(dirname "$0")/../lab/env.sh"
copy=$LAB_CACHE/languages/$1

# install_in_copy LANGUAGE SDK COMMAND...
install_in_copy() {
  rm -rf "$copy"
  mkdir -p "$copy"
  (cd "$REPO" && cp -r --parents "examples/$1" "sdk/$2" "$copy")
  cd "$copy/examples/$1" || exit
  "${@:3}"
}

with_npm() { npm install --no-audit --no-fund; }
with_pip() { python3 -m venv venv && venv/bin/pip install -r requirements.txt mypy==1.18.2; }

# prepare LANGUAGE SDK INSTALLER installs again when the example or its SDK has changed.
prepare() {
  step "$1" "$(cd "$REPO" && find "examples/$1" "sdk/$2" -type f -print0 | sort -z | xargs -0 cat | cksum)" \
    "installing the dependencies of examples/$1" install_in_copy "$@"
  cd "$copy/examples/$1" || exit
}

if [[ $1 == typescript ]]; then
  prepare typescript nodejs with_npm
  cp "$REPO/tests/languages/up.ts" .
  echo '{"extends": "./tsconfig.json", "files": ["index.ts", "up.ts"]}' >with-runner.json
  node_modules/.bin/tsc --project with-runner.json
else
  "$HERE/tools.sh" python
  prepare python python with_pip
  cp "$REPO/tests/languages/up.py" .
  venv/bin/mypy --strict __main__.py up.py "$HERE/newest/clickhouse.py" "$HERE/server/prelink.py"
fi
