#!/usr/bin/env bash
# Runs the test suites, and installs what they need. Usage: run.sh quick | full | loopback | python | cluster | bench
# RUN_TESTS is a pattern for go test -run. LAB=required makes a machine that cannot run the lab a failure.
# shellcheck source-path=SCRIPTDIR source=lab/env.sh
source "$(dirname "$0")/lab/env.sh"
cd "$REPO" || exit
mode=$1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# suite PACKAGE WRAPPER [FLAG...]. Go builds the tests out here, where it can fetch modules, and runs them in the wrapper.
suite() {
  go -C tests test "./$1" -count=1 -v -timeout 240m -run "${RUN_TESTS:-.}" -exec "$2" "${@:3}"
}

# engine [LANGUAGE] runs the engine suite, and with it that language's example.
engine() {
  local plugins=$scratch/pulumi/plugins
  "$HERE/tools.sh" pulumi
  [[ -z ${1:-} ]] || tests/languages/prepare.sh "$1"
  go -C tests build -o "$plugins/resource-aws-v6.83.4/pulumi-resource-aws" ./engine/aws
  install -D "$plugins/resource-aws-v6.83.4/pulumi-resource-aws" "$plugins/resource-kubernetes-v0.0.1/pulumi-resource-kubernetes"
  PREPARED=${1:-} suite engine "$HERE/isolated.sh $scratch" ${RECORD:+-args -record "$RECORD"}
}

# loopback [FLAG...] runs the tests that need a real server and no Kubernetes.
loopback() {
  "$HERE/tools.sh" lab
  LOOPBACK=$HERE go test ./provider/internal/job/... ./provider/internal/render/{server,monitoring} -count=1 -p 2 -parallel 2 -timeout 120m -run "${RUN_TESTS:-.}" "$@"
}

if [[ $mode == cluster ]]; then
  : "${E2E_KUBECONFIG:?set it to the kubeconfig of a cluster that the tests may create namespaces, operators and CRDs in}"
  : "${E2E_ZONES:?set it to three zones of that cluster, as in us-east-2a,us-east-2b,us-east-2c}"
  "$HERE/tools.sh" cli
  suite e2e "$HERE/isolated.sh $scratch" -parallel 3
  exit
fi
unset E2E_KUBECONFIG E2E_ZONES

if [[ $mode == python ]]; then
  RUN_TESTS=TestThePythonExample engine python
  exit
fi

obstacle=$(lab_obstacle)
if [[ $obstacle && (${LAB:-} == required || $mode != quick) ]]; then
  echo "The lab cannot run here: $obstacle." >&2
  exit 1
fi

if [[ $mode == loopback ]]; then
  loopback
  exit
fi

if [[ $mode == bench ]]; then
  "$HERE/tools.sh" lab
  LOOPBACK=$HERE go test ./provider/internal/job/{compare,drill} -p 1 -timeout 60m -run '^$' -bench "${RUN_TESTS:-.}" -benchtime "${ROUNDS:-3}x"
  LAB_SYNC=1m suite bench "$HERE/with.sh" -bench "${RUN_TESTS:-.}" -benchtime "${ROUNDS:-3}x"
  exit
fi

go test -timeout 30m -run "${RUN_TESTS:-.}" ./...
engine "$(command -v npm >/dev/null && echo typescript)"
if [[ $obstacle ]]; then
  echo "Passed. Skipped Python, TypeScript if there is no npm, the demo, the tests on a real server and every end-to-end test, as the lab cannot run here: $obstacle."
  exit
fi

if [[ $mode == full ]]; then
  loopback
  suite demo env
  tests/languages/prepare.sh python
  PREPARED=python suite e2e "$HERE/with.sh" -parallel 3
  echo "Passed. Skipped Python on the engine (make test-python) and the tests that need AWS or a newer Kubernetes provider (make test-cluster)."
else
  loopback -short
  suite demo env
  suite e2e "$HERE/with.sh" -parallel 3 -short
  echo "Passed. Skipped Python (make test-python), the slow scenarios (make test-full) and the tests that need AWS or a newer Kubernetes provider (make test-cluster)."
fi
