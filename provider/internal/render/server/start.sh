# Starts the server, unless its volume was written under other storage inputs: it would show empty tables and no error.
set -euf
config=/etc/clickhouse-server/config.d
record=/var/lib/clickhouse/pulumi-storage.txt

# If this container crashes, the plugin reads here whether it had the files of the current update.
echo "Starting with config.d of $(cat "$config/pulumi-task.txt" || true) and users.d of $(cat "$config/../users.d/pulumi-task.txt" || true)."

# is_allowed INPUT OLD says whether allowChanges lets that input leave that value. A token spells a secret value as a digest.
is_allowed() { grep -sqxF -e "$1:$2" -e "$1:sha256-$(printf %s "$2" | sha256sum | cut -c1-12)" "$config/pulumi-allowed.txt"; }

if [ -f "$record" ]; then
  while read -r line; do
    input=${line%%=*} wanted=${line#*=}
    recorded=$(sed -n "s/^$input=//p" "$record")
    if [ -n "$recorded" ] && [ "$recorded" != "$wanted" ] && ! is_allowed "$input" "$recorded"; then
      echo "This volume was written with $input $recorded, but the inputs say $wanted, which would hide its tables." \
        "Set it back, or add allowChanges: [\"$input:$recorded->$wanted\"]." | tee /dev/termination-log >&2
      exit 1
    fi
  done <"$config/pulumi-storage.txt"
fi
# A volume that no server has run on stays out of the Service until an update has filled it.
if [ -f "$config/pulumi-ready.sh" ] && [ ! -e "$record" ] && [ ! -e /var/lib/clickhouse/uuid ]; then
  mkdir -p /var/lib/clickhouse/user_files/.pulumi
  printf new >/var/lib/clickhouse/user_files/.pulumi/state.txt
fi
rm -f /dev/shm/pulumi/caught-up /dev/shm/pulumi/users-checked
# A copy of users that are no longer kept in Keeper would go stale.
[ -f "$config/pulumi-users.sql" ] || rm -f /var/lib/clickhouse/pulumi-sql-users.txt /var/lib/clickhouse/user_files/.pulumi/users-lost.txt
# On a full volume, a server leaves the definition of a system log empty, and then never starts again. It makes a missing one anew.
find /var/lib/clickhouse/metadata/system/ -maxdepth 1 -name '*_log.sql' -size 0 -delete 2>/dev/null || true
# A full volume must not keep the server from starting, so the record is written only when it changes.
if [ "$(cat "$config/pulumi-storage.txt")" != "$(cat "$record" 2>/dev/null)" ]; then
  cat "$config/pulumi-storage.txt" >"$record.new"
  mv "$record.new" "$record"
fi
hash_passwords echo
escape_collections echo
# With a CA file that is missing, a server could open no connection over TLS, not even to its bucket.
[ -s /etc/clickhouse-tls/ca.crt ] || export PULUMI_TLS_TRUST='<caConfig>/etc/clickhouse-tls/tls.crt</caConfig>'
unset PULUMI_PROBE_PASSWORD
PULUMI_HOST=$(uname -n | sed 's/-0\(\..*\)\{0,1\}$//')
export PULUMI_HOST
# A server that keeps its users in Keeper stops if it cannot reach that. A firewall lets a new pod in only after a moment,
# and a new cluster's hosts start beside their Keeper. After this wait, the server itself says what is wrong.
if [ -f "$config/pulumi-keeper-nodes.txt" ]; then
  [ -e /var/lib/clickhouse/uuid ] && patience=20 || patience=180
  # shellcheck disable=SC2016 # bash expands it
  timeout "$patience" bash -c 'while :; do
    for node in $(<"$0"); do timeout 2 bash -c ": </dev/tcp/$node" 2>/dev/null && exit; done
    sleep 0.5
  done' "$config/pulumi-keeper-nodes.txt" || true
fi
follow_configuration
# A macro shows this to SQL. The files can be of another revision than the pod, if kubelet or the operator was behind when it started.
[ "${CLICKHOUSE_CONFIG:-}" != /dev/shm/pulumi/etc/config.xml ] || config=/dev/shm/pulumi/etc/config.d
PULUMI_STARTED_WITH=$(cat "$config/pulumi-pod.txt" || true)
export PULUMI_STARTED_WITH
exec /entrypoint.sh
