#!/usr/bin/env bash
# Builds the release archives, under the names that Pulumi looks for. Usage: dist.sh FOLDER OS-ARCH...
set -euo pipefail
cd "$(dirname "$0")/.."
plugin=pulumi-resource-kubernetes-clickhouse
version=$(sed -n 's/^const Version = "\(.*\)"/\1/p' provider/provider.go)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$1"
cp LICENSE README.md "$work"

for platform in "${@:2}"; do
  archive=$1/$plugin-v$version-$platform.tar.gz
  echo "building $archive"
  export GOOS=${platform%-*} GOARCH=${platform#*-}
  program=$plugin$(go env GOEXE)
  go build -trimpath -ldflags '-s -w' -o "$work/$program" .
  tar -C "$work" -czf "$archive" "$program" LICENSE README.md
done
