# shellcheck shell=bash disable=SC2034
# Settings that every lab script sources.
set -euo pipefail

HERE=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
REPO=$(cd "$HERE/../.." && pwd)
# Tools and images live outside the checkout, so that a fresh clone reuses them.
export LAB_CACHE=${LAB_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/pulumi-kubernetes-clickhouse}
BIN=$LAB_CACHE/bin
DEBIAN=$LAB_CACHE/debian
IMAGES=$LAB_CACHE/images
ENGINES=$LAB_CACHE/engines
# Every container sees these large folders at the same path, so that no node has to import a copy of them.
SHARED_FOLDERS=("$ENGINES" "$LAB_CACHE/awscli" "$LAB_CACHE/kubernetes")
RUN=${LAB_RUN:-$LAB_CACHE/run} # one running lab's state; up.sh empties it
export LAB_CHART=$LAB_CACHE/operator/deploy/helm/clickhouse-operator

OPERATOR_VERSION=0.27.4
AWS_CLI=2.36.47
# The real servers, and the newest engine, which is no server.
SERVERS=(25.8.2 24.8.4)
NEWEST_ENGINE=26.11.1
# The version that the package asks for. The build is older: see tools.sh.
PROVIDER_LABEL=4.32.0

# These addresses exist only inside the lab. Node N is $NET.0.1N and its pods are $NET.N.*.
NET=10.200
GATEWAY=$NET.0.1
SERVICES=10.96.0.0/16
MINIO_ADDRESS=$GATEWAY:9900
MINIO_LOGIN=lab:lab-password

TOOLS_PATH=$BIN:$LAB_CACHE/kubernetes/bin:$LAB_CACHE/minio/bin:$LAB_CACHE/lint/bin
export PATH=$TOOLS_PATH:$PATH
export AWS_EC2_METADATA_DISABLED=true

# Puts the unpacked Debian packages to use.
use_debian() {
  local libraries=lib/x86_64-linux-gnu
  export PATH=$DEBIAN/usr/sbin:$DEBIAN/usr/bin:$DEBIAN/sbin:$DEBIAN/bin:$PATH:/usr/sbin:/sbin
  export LD_LIBRARY_PATH=$DEBIAN/usr/$libraries:$DEBIAN/$libraries XTABLES_LIBDIR=$DEBIAN/usr/$libraries/xtables
}

# Prints why this machine cannot run the lab, or nothing.
lab_obstacle() {
  local tool
  if [[ $(uname -sm) != "Linux x86_64" ]]; then
    echo "it needs Linux on x86-64"
  elif ((EUID != 0)); then
    echo "it needs root"
  elif ! unshare --net --mount --pid --fork --mount-proc true 2>/dev/null; then
    echo "it needs the right to create namespaces"
  else
    for tool in apt-get gcc pip micromamba; do
      command -v $tool >/dev/null || { echo "it needs $tool" && return; }
    done
  fi
}

# Prints the running lab's first process, or fails. The start time guards against a reused id.
lab_pid() {
  local pid started
  [[ -f $RUN/pid ]] && read -r pid started <"$RUN/pid" &&
    [[ $(cut -d' ' -f22 "/proc/$pid/stat" 2>/dev/null) == "$started" ]] && echo "$pid"
}

# step NAME STAMP DESCRIPTION COMMAND... runs the command unless it has succeeded with that stamp, and shows that it is alive.
step() {
  local stamp=$LAB_CACHE/done/$1 log=$LAB_CACHE/done/$1.log started=$SECONDS ticks=0 worker
  [[ $(cat "$stamp" 2>/dev/null) != "$2" ]] || return 0
  mkdir -p "$BIN" "$LAB_CACHE/done"
  rm -f "$stamp"
  echo "lab: $3"
  "${@:4}" >"$log" 2>&1 &
  worker=$!
  while kill -0 $worker 2>/dev/null; do
    sleep 0.25
    ((++ticks % 120)) || echo "lab:   $1, $((SECONDS - started)) s so far"
  done
  wait $worker || { tail -n 20 "$log" >&2 && echo "lab: $1 failed; see $log" >&2 && exit 1; }
  echo "$2" >"$stamp"
  echo "lab:   $1 took $((SECONDS - started)) s"
}
