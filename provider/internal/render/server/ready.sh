# shellcheck shell=sh
# The readiness probe of a server that has a Keeper. It passes if the server answers at a URL, its volume is not behind, and it has its row policies.
# Once a server has caught up it is not asked that again, so that it stays in the Service when Keeper or a peer goes away.
url=$1 patience=$2 caught_up=/dev/shm/pulumi/caught-up

state=$(cat /var/lib/clickhouse/user_files/.pulumi/state.txt 2>/dev/null) || state=whole
[ "$state" = whole ] || echo "This host's volume is ${state:-new}. It joins the Service once pulumi up has filled it."
env -u http_proxy -u https_proxy wget -q -t 1 -O /dev/null --no-check-certificate "$url" || exit

# ask ARGUMENT... gives up before kubelet would count that as a failure. Without Keeper, a query can hang.
ask() {
  case $url in https:*) set -- "$@" --secure --accept-invalid-certificate ;; esac
  with_own_settings timeout -s KILL "$patience" clickhouse-client --host 127.0.0.1 --format TabSeparatedRaw --log_queries 0 "$@" </dev/null
}

export CLICKHOUSE_USER=pulumi_jobs CLICKHOUSE_PASSWORD="$PULUMI_PROBE_PASSWORD"
[ ! -f "${0%/*}/pulumi-users.sql" ] || require_users "${0%/*}/pulumi-users.sql"
# This comes after the users, as a view that is made again may need the one that it runs as.
[ "$state" = whole ] || exit 1
[ ! -e "$caught_up" ] || exit 0
# A check that cannot be made takes no host out of the Service. It is made again next time.
answer=$(ask --queries-file "${0%.sh}.sql") || exit 0
case $answer in
ok) : >"$caught_up" ;;
behind*) echo "This host is $answer." && exit 1 ;;
esac
