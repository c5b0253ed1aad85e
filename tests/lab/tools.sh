#!/usr/bin/env bash
# Builds and unpacks pinned tools into the cache, and changes nothing outside it but Go's, pip's and conda's own caches.
# Usage: tools.sh all | cli | pulumi | python | lab | applications | lint ...
# shellcheck source-path=SCRIPTDIR source=env.sh
source "$(dirname "$0")/env.sh"

PULUMI=v3.277.0
YAML=v1.36.0
PROVIDER=v4.0.0-20260115033456-f47bc2d6f199
OPERATOR=v0.0.0-20260924113527-82498653e845
KUBE_ROUTER=v2.1.0
KUBE_STATE_METRICS=v2.18.0
KUBERNETES=1.34.3
MINIO=2025.01.20.14.49.07
# The chDB wheel that holds each version of ClickHouse.
declare -A WHEELS=(
  [24.8.4]='chdb==3.3.0 --hash=sha256:cb986a0165496aa5e7f24339aaa869b2138e8bf6589b516aabc8d1da1825f175'
  [25.8.2]='chdb==3.7.2 --hash=sha256:c119f0830c12438a4e4b60b8370859ba50992e8b1b01a8c681e1c57eeb2dc82d'
  [26.11.1]='chdb-core==26.11.1 --hash=sha256:e24887b441f980f31b62d72b9894901ec756335af5ff7191ab17de368e57ff16'
)
APPLICATIONS=(dbt-clickhouse==1.10.3 dbt-core==1.10.15 clickhouse-migrations==0.16.0)
PACKAGES=(etcd-server containerd runc containernetworking-plugins iproute2 iptables ipset conntrack busybox-static openssl procps
  libzookeeper-java libpython3.11 wget)

# Each Go tool gets a module of its own, as their dependencies conflict.
module() {
  mkdir -p "$LAB_CACHE/build/$1"
  cd "$LAB_CACHE/build/$1" || exit
  rm -f go.mod go.sum
  go mod init "lab/$1"
}

# build NAME PACKAGE [LDFLAGS]. Static, so that an image needs no C library.
build() {
  CGO_ENABLED=0 go build -mod=mod -ldflags "-s -w ${3:-}" -o "$BIN/$1" "$2"
}

# conda FOLDER PACKAGE...
conda() {
  rm -rf "${LAB_CACHE:?}/$1"
  micromamba create -q -y -p "$LAB_CACHE/$1" --override-channels -c conda-forge "${@:2}"
}

# Unpacked, not installed: installing would start etcd and containerd as services.
debian() {
  local apt=(apt-get -qq -o "Dir::Cache=$DEBIAN/apt" -o "Dir::State::Lists=$DEBIAN/apt/lists" -o APT::Sandbox::User=root) file tool
  rm -rf "$DEBIAN"
  mkdir -p "$DEBIAN"/apt/{archives,lists}/partial
  "${apt[@]}" update
  "${apt[@]}" install -y --download-only --reinstall --no-install-recommends "${PACKAGES[@]}"
  (cd "$DEBIAN/apt/archives" && "${apt[@]}" download prometheus) # it needs none of its dependencies
  for file in "$DEBIAN"/apt/archives/*.deb; do dpkg-deb -x "$file" "$DEBIAN"; done
  for tool in ip{,6}tables{,-save,-restore}; do ln -sf xtables-nft-multi "$DEBIAN/usr/sbin/$tool"; done
  ln -sf "$DEBIAN/usr/bin/promtool" "$BIN/"
  rm -rf "$DEBIAN/apt"
}

# engine VERSION
engine() {
  local folder=$ENGINES/$1
  rm -rf "$folder"
  mkdir -p "$folder"
  cd "$folder" || exit
  echo "${WHEELS[$1]}" >requirements.txt
  pip download -q --no-deps --only-binary :all: --python-version 3.11 --require-hashes -r requirements.txt
  "$DEBIAN/bin/busybox" unzip -q ./*.whl
  rm ./*.whl
  [[ $1 == "$NEWEST_ENGINE" ]] || python3 "$HERE/server/prelink.py" chdb/_chdb*.so
  chmod -R a+rX "$ENGINES"
}

pulumi_cli() {
  local pkg=github.com/pulumi/pulumi/pkg/v3 yaml=github.com/pulumi/pulumi-yaml
  module pulumi
  go get "$pkg/cmd/pulumi@$PULUMI"
  build pulumi "$pkg/cmd/pulumi" "-X github.com/pulumi/pulumi/sdk/v3/go/common/version.Version=$PULUMI"
  module pulumi-language-yaml
  go get "$yaml/cmd/pulumi-language-yaml@$YAML"
  build pulumi-language-yaml "$yaml/cmd/pulumi-language-yaml" "-X $yaml/pkg/version.Version=$YAML"
}

# The newest commit that builds as a Go module is of the 4.24 line. It is labelled as the
# version that the package asks for, or Pulumi would warn at every use.
provider() {
  local mod=github.com/pulumi/pulumi-kubernetes/provider/v4
  module provider
  go get "$mod/pkg/provider@$PROVIDER"
  install -m 644 "$HERE/provider/main.go" "$(go list -m -f '{{.Dir}}' $mod)/cmd/pulumi-resource-kubernetes/schema.json" .
  build pulumi-resource-kubernetes main.go "-X $mod/pkg/version.Version=v$PROVIDER_LABEL"
}

operator() {
  local mod=github.com/altinity/clickhouse-operator
  module operator
  # A dependency's replace lines are ignored, so they are repeated here.
  go mod edit \
    -replace github.com/emicklei/go-restful/v3=github.com/emicklei/go-restful/v3@v3.10.0 \
    -replace github.com/golang/glog=github.com/sunsingerus/glog@v1.0.1-0.20220103184348-48242e35873d \
    -replace github.com/imdario/mergo=github.com/sunsingerus/mergo@v0.0.0-20230507185449-fc6fffa94450
  go get "$mod/cmd/operator@$OPERATOR" "$mod/cmd/metrics_exporter@$OPERATOR"
  build clickhouse-operator "$mod/cmd/operator" "-X $mod/pkg/version.Version=$OPERATOR_VERSION"
  build metrics-exporter "$mod/cmd/metrics_exporter" "-X $mod/pkg/version.Version=$OPERATOR_VERSION"
  # The chart is in the same module. A copy outlives go clean -modcache.
  rm -rf "$LAB_CHART"
  mkdir -p "$LAB_CHART"
  cp -r --no-preserve=mode "$(go list -m -f '{{.Dir}}' $mod)/deploy/helm/clickhouse-operator/." "$LAB_CHART"
}

# kube-router has reported flaws, so it is in no go.mod of the project's, and runs only inside the lab.
policies() {
  module policies
  go get "github.com/cloudnativelabs/kube-router/v2/pkg/controllers/netpol@$KUBE_ROUTER"
  install -m 644 "$HERE/policies/main.go" .
  build lab-policies main.go
}

# Its source is only read, for the names of the metrics that alerts use.
state_metrics() {
  module state-metrics
  go get "k8s.io/kube-state-metrics/v2@$KUBE_STATE_METRICS"
  cat "$(go list -m -f '{{.Dir}}' k8s.io/kube-state-metrics/v2)"/internal/store/{cronjob,pod}.go >"$LAB_CACHE/kube-state-metrics.txt"
}

# No Go module has a newer one. The CLI looks for it beside itself.
python_host() {
  conda python-host --no-deps pulumi-sdk-python=3.125.0
  ln -sf "$LAB_CACHE"/python-host/bin/pulumi-language-python{,-exec} "$BIN/"
}

applications() {
  rm -rf "$LAB_CACHE/applications"
  python3 -m venv "$LAB_CACHE/applications"
  "$LAB_CACHE/applications/bin/pip" install -q "${APPLICATIONS[@]}"
}

has_own_pulumi() { PATH=${PATH//$BIN:/} command -v pulumi >/dev/null; }

tools_python() {
  has_own_pulumi || step python-host 3.125.0 "unpacking conda-forge's Python host for Pulumi" python_host
}

tools_cli() {
  if ! has_own_pulumi; then
    step pulumi "$PULUMI $YAML" "building the Pulumi CLI $PULUMI and its YAML host (about 9 minutes)" pulumi_cli
  fi
}

tools_pulumi() {
  tools_cli
  step provider "$PROVIDER $PROVIDER_LABEL" "building Pulumi's Kubernetes provider (about 12 minutes)" provider
}

tools_lab() {
  step debian "${PACKAGES[*]} prometheus" "unpacking Debian's ${PACKAGES[*]} prometheus" debian
  step kubernetes "$KUBERNETES 17" "unpacking conda-forge's Kubernetes $KUBERNETES, CoreDNS, Helm and Java" conda kubernetes \
    coredns kubernetes-helm openjdk=17 "kubernetes-server=$KUBERNETES" "kubernetes-node=$KUBERNETES" "kubernetes-client=$KUBERNETES"
  step minio "$MINIO" "unpacking conda-forge's MinIO and its client" conda minio "minio-server=$MINIO" minio-client
  step old-pulumi 3.125.0 "unpacking conda-forge's Pulumi 3.125, which is too old for the package" conda old-pulumi pulumi-core=3.125.0
  step awscli "$AWS_CLI" "unpacking conda-forge's AWS CLI $AWS_CLI" conda awscli "awscli=$AWS_CLI"
  for version in "${SERVERS[@]}" "$NEWEST_ENGINE"; do
    step "engine-$version" "${WHEELS[$version]} $(cksum <"$HERE/server/prelink.py")" "unpacking ClickHouse $version from its chDB wheel" engine "$version"
  done
  step operator "$OPERATOR" "building the Altinity operator $OPERATOR_VERSION (about 3 minutes)" operator
  step policies "$KUBE_ROUTER" "building kube-router's NetworkPolicy controller (about 3 minutes)" policies
  step state-metrics "$KUBE_STATE_METRICS" "fetching the source of kube-state-metrics" state_metrics
  step images "$(cd "$HERE" && find env.sh images.sh cmd server newest "$LAB_CACHE"/done/{debian,kubernetes,awscli,operator} -type f -print0 |
    sort -z | xargs -0 cat | cksum)" "making the container images" "$HERE/images.sh"
}

# Only slow tests run these.
tools_applications() {
  step applications "${APPLICATIONS[*]}" "installing ${APPLICATIONS[*]}" applications
}

tools_lint() {
  step lint "2.12.2 0.11.0" "unpacking conda-forge's golangci-lint and shellcheck" conda lint golangci-lint=2.12.2 shellcheck=0.11.0
}

tools_all() {
  tools_pulumi
  [[ $(lab_obstacle) ]] || tools_lab
  tools_lint
}

for group; do "tools_$group"; done
