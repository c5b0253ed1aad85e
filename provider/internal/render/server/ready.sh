# shellcheck shell=sh
# The readiness probe of a server that has a Keeper. It passes if the server answers at a URL, and its volume is not behind.
# Once a server has caught up it is not asked again, so that it stays in the Service when Keeper or a peer goes away.
url=$1 patience=$2 caught_up=/dev/shm/pulumi/caught-up

state=$(cat /var/lib/clickhouse/user_files/.pulumi/state.txt 2>/dev/null) || state=whole
if [ "$state" != whole ]; then
  echo "This host's volume is ${state:-new}. It joins the Service once pulumi up, with a new reconcileId, has filled it."
  exit 1
fi
env -u http_proxy -u https_proxy wget -q -t 1 -O /dev/null --no-check-certificate "$url" || exit
[ ! -e "$caught_up" ] || exit 0

case $url in https:*) set -- --secure --accept-invalid-certificate ;; *) set -- ;; esac
# A check that cannot be made takes no host out of the Service. It is made again next time.
export CLICKHOUSE_USER=pulumi_jobs CLICKHOUSE_PASSWORD="$PULUMI_PROBE_PASSWORD"
answer=$(with_own_settings timeout -s KILL "$patience" clickhouse-client --host 127.0.0.1 "$@" --queries-file "${0%.sh}.sql" </dev/null) || exit 0
case $answer in
ok) : >"$caught_up" ;;
behind*) echo "This host is $answer." && exit 1 ;;
esac
