#!/usr/bin/env bash
# Runs the YAML example in the lab, asks the server a question, and tries an edit that would lose data.
# shellcheck source-path=SCRIPTDIR source=../tests/lab/env.sh
source "$(dirname "$0")/../tests/lab/env.sh"

unset E2E_KUBECONFIG
say() { printf '\n== %s\n' "$*"; }

# start FOLDER SED_SCRIPT copies the example, edited to suit where it runs, and gives it a stack.
start() {
  mkdir -p "$1"
  cd "$1" || exit
  sed "$2" "$REPO/examples/yaml/Pulumi.yaml" >Pulumi.yaml
  pulumi stack select --create demo >/dev/null
}

up() {
  say "pulumi up"
  pulumi up --yes --skip-preview --non-interactive --suppress-outputs
  say "The stack's outputs"
  pulumi stack output --json
}

refused_edit() {
  say "Now a one-word edit, clusterName: main"
  cp Pulumi.yaml Pulumi.yaml.kept
  sed 's/^\( *\)createNamespace: true/&\n\1clusterName: main/' Pulumi.yaml.kept >Pulumi.yaml
  if pulumi preview --non-interactive >preview.txt 2>&1; then
    echo "demo: the edit was not refused" >&2
    exit 1
  fi
  mv Pulumi.yaml.kept Pulumi.yaml
  grep -m1 -o 'clusterName: going.*' preview.txt
}

in_lab() {
  # The lab has no route to the chart's repository.
  start "$RUN/demo" "s|^\( *\)type: .*:ClickHouseOperator|&\n\1properties: {chart: {path: '$LAB_CHART'}}|"
  up
  say "SELECT version(), from another pod that has only the connection Secret"
  local pod=(--namespace observability client)
  kubectl delete pod "${pod[@]}" --ignore-not-found >/dev/null
  kubectl create -f "$REPO/examples/yaml/client.yaml" >/dev/null
  kubectl wait pod "${pod[@]}" --for=jsonpath='{.status.phase}'=Succeeded --timeout=2m >/dev/null
  kubectl logs "${pod[@]}"
  refused_edit
}

to_files() {
  # A Helm release cannot be rendered, so the operator is left out.
  start "$PULUMI_HOME/demo" '/^  operator:/,+1d; /operator.ref/d'
  pulumi config set kubernetes:renderYamlToDirectory "$REPO/bin/rendered"
  up
  say "The cluster's objects, in bin/rendered"
  ls "$REPO"/bin/rendered/1-manifest
  refused_edit
}

obstacle=$(lab_obstacle)
if [[ ${1:-} ]]; then
  "$1"
elif [[ -z $obstacle ]]; then
  LAB_NODES=1 "$HERE/with.sh" "$0" in_lab
else
  say "The lab cannot run here: $obstacle. Rendering the cluster to files instead."
  "$HERE/tools.sh" pulumi
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  rm -rf "$REPO/bin/rendered"
  "$HERE/isolated.sh" "$scratch" "$0" to_files
fi
