# shellcheck shell=sh disable=SC2154
# Loads the new configuration in the new image, away from any server and any data.

# load WHAT ARGUMENT... runs the engine in a folder of its own. Each step adds one input, so that its error can name it.
load() {
  what=$1
  shift
  clickhouse local --path "$(mktemp -d)" "$@" >answer 2>errors || fail "ClickHouse $SERIES refuses $what: $(reason <errors)"
}

# An older Kubernetes provider would take it over without a word.
if [ "$ADOPT" = false ] && [ -f /live/chop-generated-users.xml ] && ! grep -q '<pulumi_jobs>' /live/chop-generated-users.xml; then
  fail "name: a ClickHouseInstallation of this name exists, and was made some other way. Use another name, or take it over with adoptExisting: true."
fi

for key in tls.crt tls.key ca.crt; do
  [ ! -d /etc/clickhouse-tls ] || grep -qs -- '-----BEGIN ' "/etc/clickhouse-tls/$key" || fail "tls.secretName: the Secret has no $key in PEM form. Add it."
done

# Peers that use TLS dial each other's short names, which no wildcard covers. In a certificate, each DNS name follows the byte 82 and its length.
hex() { od -An -v -tx1 | tr -d '\n'; }
if [ $((${SHARDS:-0} * ${REPLICAS:-0})) -gt 1 ]; then
  sed -n '/-----BEGIN/,${/-----END/q;/-----/!p;}' /etc/clickhouse-tls/tls.crt | tr -d '\r' | base64 -d | hex >names
  for shard in $(seq 0 $((SHARDS - 1))); do
    for replica in $(seq 0 $((REPLICAS - 1))); do
      host=$HOST_PREFIX$shard-$replica
      grep -qF "$(printf ' 82 %02x' ${#host})$(printf %s "$host" | hex)" names ||
        fail "tls.secretName: with tls.required the certificate must name each host, and lacks $host. Add it to its DNS names."
    done
  done
fi

load systemLogs --queries-file "$config/logs.sql"
case $(cat answer) in
"$SERIES".*) ;;
*) fail "version: says $SERIES, but the image holds ClickHouse $(cat answer). Correct version, or image.digest." ;;
esac

# The engine accepts these here. A server stops on the first kind, and ignores the second. MergeTree's are checked when read.
load 'serverSettings or files' --config-file "$config/config.xml" --format TabSeparatedRaw \
  --param_names="$(cat "$config/settings.txt")" --query "
  WITH (SELECT groupArray(name) FROM system.server_settings) AS known,
    arraySort(other -> editDistance(other, given), known)[1] AS nearest,
    given IN (SELECT name FROM system.settings WHERE NOT is_obsolete) AS per_user
  SELECT concat(given, if(per_user,
    ' is a setting of users, not of the server. Put it in profiles.',
    concat(' is not a server setting. Did you mean ', nearest, '? If not, set it with a file in config.d.')))
  FROM (SELECT arrayJoin(splitByChar(' ', {names:String})) AS given)
  WHERE (SELECT count() FROM system.merge_tree_settings) > 0
    AND NOT has(known, given) AND (per_user OR editDistance(nearest, given) <= 2)
  LIMIT 1"
[ ! -s answer ] || fail "serverSettings: $(reason <answer)"

hash_passwords fail
for user in ${USER_NAMES:-}; do
  [ ! -f "/live/pulumi-user-$user.xml" ] || fail "users: $user belongs to a ClickHouseUser. Use another name, or remove it there first."
done
rehearse "ClickHouse $SERIES refuses users, profiles, quotas or the files in users.d" 'SELECT 1'
if cp /live/pulumi-user-*.xml users.d/ 2>/dev/null; then
  rehearse 'A ClickHouseUser of this cluster would no longer load. Change it first' 'SELECT 1'
fi
echo "ClickHouse $SERIES loads this configuration."
