# Shows that Keeper's image exists and holds the release that it should, and that the members will find each other by name.
. ../lib/job.sh
. ../lib/domain.sh

main() {
  check_domain
  version=$(clickhouse-keeper --version 2>&1) || fail "This image cannot run clickhouse-keeper: $version"
  case $version in
  *" $SERIES."*) echo "$version" ;;
  *) fail "$INPUT: says $SERIES, but the image holds ${version:-no version.} Correct it, or the digest of Keeper's image." ;;
  esac
}

run main
