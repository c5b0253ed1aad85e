# The readiness probe of a server that has a Keeper. It passes if the server answers at a URL, its volume is not behind, and it has its row policies.
# Once a server has caught up it is not asked that again, so that it stays in the Service when Keeper or a peer goes away.
url=$1 patience=$2 caught_up=/dev/shm/pulumi/caught-up last_version=/var/lib/clickhouse/pulumi-version.txt

state=$(cat /var/lib/clickhouse/user_files/.pulumi/state.txt 2>/dev/null) || state=whole
[ "$state" = whole ] || echo "This host's volume is ${state:-new}. It joins the Service once pulumi up has filled it."
env -u http_proxy -u https_proxy wget -q -t 1 -O /dev/null --no-check-certificate "$url" || exit

# ask ARGUMENT... gives up before kubelet would count that as a failure. Without Keeper, a query can hang.
ask() {
  case $url in https:*) set -- "$@" --secure --accept-invalid-certificate ;; esac
  with_own_settings timeout -s KILL "$patience" clickhouse-client --host 127.0.0.1 --format TabSeparatedRaw --log_queries 0 "$@" </dev/null
}

# require_tables QUERY_FILE keeps a new version out until it has loaded every table, so that the operator restarts no other host.
# It lets the version that last served this volume pass. Otherwise one broken table would take every replica out at an ordinary restart.
require_tables() {
  version=$(clickhouse-client --version </dev/null) || return 0
  # A table may load only under the defaults of an older release, so other defaults count as another version.
  version="$version $(cat "${1%/*}/pulumi-compatibility.txt")"
  [ "$version" != "$(cat "$last_version" 2>/dev/null)" ] || return 0
  if [ ! -e "$caught_up" ]; then
    # A server that is busy loading may not answer in time. That counts against it only if its version is known to be new.
    answer=$(ask --queries-file "$1") || [ -s "$last_version" ] || return 0
    [ "$answer" = ok ] || { echo "This host has not loaded all its tables on this version. $answer" && exit 1; }
  fi
  echo "$version" >"$last_version"
}

export CLICKHOUSE_USER=pulumi_jobs CLICKHOUSE_PASSWORD="$PULUMI_PROBE_PASSWORD"
[ ! -f "${0%/*}/pulumi-users.sql" ] || require_users "${0%/*}/pulumi-users.sql"
# This comes after the users, as a view that is made again may need the one that it runs as.
[ "$state" = whole ] || exit 1
if [ ! -e "$caught_up" ] || [ ! -s "$last_version" ]; then require_tables "${0%/*}/pulumi-loaded.sql"; fi
[ ! -e "$caught_up" ] || exit 0
# A check that cannot be made takes no host out of the Service. It is made again next time.
answer=$(ask --queries-file "${0%.sh}.sql") || exit 0
case $answer in
ok) : >"$caught_up" ;;
behind*) echo "This host is $answer." && exit 1 ;;
esac
