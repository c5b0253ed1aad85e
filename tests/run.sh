#!/usr/bin/env bash
# Runs the test suites, and installs what they need. Usage: run.sh quick | full [PART] | status | loopback | python | cluster | bench
# RUN_TESTS is a pattern for go test -run. LAB=required makes a machine that cannot run the lab a failure.
# shellcheck source-path=SCRIPTDIR source=lab/env.sh
source "$(dirname "$0")/lab/env.sh"
cd "$REPO" || exit
# shellcheck source=parts.sh
source tests/parts.sh
mode=$1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# suite PACKAGE WRAPPER [FLAG...]. Go builds the tests out here, where it can fetch modules, and runs them in the wrapper.
suite() {
  go -C tests test "./$1" -count=1 -v -timeout 240m -run "${RUN_TESTS:-.}" -exec "$2" "${@:3}"
}

# engine LANGUAGE [FLAG...] runs the engine suite, and with it that language's example.
engine() {
  local plugins=$scratch/pulumi/plugins
  "$HERE/tools.sh" pulumi
  [[ -z ${1:-} ]] || tests/languages/prepare.sh "$1"
  go -C tests build -o "$plugins/resource-aws-v6.83.4/pulumi-resource-aws" ./engine/aws
  install -D "$plugins/resource-aws-v6.83.4/pulumi-resource-aws" "$plugins/resource-kubernetes-v0.0.1/pulumi-resource-kubernetes"
  PREPARED=${1:-} suite engine "$HERE/isolated.sh $scratch" "${@:2}" ${RECORD:+-args -record "$RECORD"}
}

# local_suites [-short] runs what needs no lab.
local_suites() {
  # Go's cache does not see a variable that is read before the tests start, and would answer with the result of a sample.
  EXHAUSTIVE=$([[ ${1:-} ]] || echo 1) go test -count=1 -timeout 30m -run "${RUN_TESTS:-.}" ./...
  engine "$(command -v npm >/dev/null && echo typescript)" "$@"
}

# loopback PART [FLAG...] runs the tests that need a real server and no Kubernetes. An empty PART means all of them.
loopback() {
  local packages
  packages=$(loopback_packages "$1")
  "$HERE/tools.sh" lab
  [[ " $* " == *' -short '* ]] || "$HERE/tools.sh" applications
  # shellcheck disable=SC2086 # one word for each package
  LOOPBACK=$HERE go test $packages -count=1 -p 2 -parallel 2 -timeout 120m -run "${RUN_TESTS:-.}" "${@:2}"
}

# slow_e2e runs end-to-end tests, and skips no slow one.
slow_e2e() {
  tests/languages/prepare.sh python
  PREPARED=python suite e2e "$HERE/with.sh" -parallel 3
}

# run_part PART runs it, and records that it has passed.
run_part() {
  local file started=$SECONDS
  file=$(record "$1")
  rm -f "$file"
  case $1 in
  engine)
    local_suites
    suite demo env
    ;;
  loopback-*) loopback "$1" ;;
  seed-*) E2E_SEEDS=${1#seed-} RUN_TESTS=$(e2e_pattern seeds) slow_e2e ;;
  *) RUN_TESTS=$(e2e_pattern "$1") slow_e2e ;;
  esac
  if [[ $(record "$1") != "$file" ]]; then
    echo "$1 has passed, but is not recorded, as files were edited while it ran."
    return
  fi
  mkdir -p "${file%/*}"
  echo "passed in $(((SECONDS - started + 59) / 60)) min" >"$file"
}

if [[ $mode == status ]]; then
  report
  exit
fi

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
  loopback ""
  exit
fi

if [[ $mode == bench ]]; then
  "$HERE/tools.sh" lab
  LOOPBACK=$HERE go test ./provider/internal/{step,step/convert,step/schema,step/upgrade,job/drill} -p 1 -timeout 60m -run '^$' -bench "${RUN_TESTS:-.}" -benchtime "${ROUNDS:-3}x"
  LAB_SYNC=1m suite bench "$HERE/with.sh" -bench "${RUN_TESTS:-.}" -benchtime "${ROUNDS:-3}x"
  exit
fi

if [[ $mode == full && ${RUN_TESTS:-} ]]; then
  [[ -z ${2:-} ]] || { echo "RUN_TESTS picks from all parts. Leave out PART." >&2 && exit 1; }
  local_suites
  loopback ""
  suite demo env
  slow_e2e
  echo "Passed what matches $RUN_TESTS. That is no whole part, so nothing is recorded."
  exit
fi

if [[ $mode == full ]]; then
  names=$(parts)
  if [[ ${2:-} ]]; then
    grep -qxF -- "$2" <<<"$names" || { echo "There is no part $2. The parts are: ${names//$'\n'/ }." >&2 && exit 1; }
    run_part "$2"
    report || true # the others are no failure of this one
    exit
  fi
  # Each part has a process of its own, so that its first failure ends it and no other.
  for part in $names; do
    [[ -f $(record "$part") ]] || tests/run.sh full "$part" || echo "The part $part has failed." >&2
  done
  report
  exit
fi

local_suites -short
if [[ $obstacle ]]; then
  echo "Passed. Skipped Python, TypeScript if there is no npm, the demo, the tests on a real server and every end-to-end test, as the lab cannot run here: $obstacle."
  exit
fi
loopback "" -short
suite demo env
suite e2e "$HERE/with.sh" -parallel 4 -short
echo "Passed. Skipped Python (make test-python), the exhaustive properties, the slow scenarios and the other versions on loopback (make test-full)," \
  "and the tests that need AWS or a newer Kubernetes provider (make test-cluster)."
