# shellcheck shell=sh
# Waits until every host has loaded this revision of the user. It cannot log in as that user, whose networks may shut it out.
deadline=$(($(date +%s) + TIMEOUT))

# Prints whether the cluster is stopped, its status, and its hosts.
installation() {
  api "/apis/clickhouse.altinity.com/v1/namespaces/$NAMESPACE/clickhouseinstallations/$NAME" "
    SELECT JSONExtractString(body, 'spec', 'stop') = 'yes', concat(':', JSONExtractString(body, 'status', 'status')),
      arrayStringConcat(JSONExtract(body, 'status', 'fqdns', 'Array(String)'), ' ')
    FROM reply"
}

# Prints what there is to wait for, if anything.
pending() {
  installation >state || { echo "the Kubernetes API cannot be read: $(api_failure)" && return; }
  read -r stopped status hosts <state
  [ "$stopped" = 0 ] || return 0
  [ -n "$hosts" ] || { echo 'the operator lists no host' && return; }
  for host in $hosts; do
    [ ! -e "has.$host" ] || continue
    found=$(client "$host" --query "SELECT count() FROM system.settings_profile_elements
      WHERE profile_name = '$MARK' AND endsWith(value, '$TASK_ID')" </dev/null) || { echo "${host%%.*} does not answer: $(reason <errors)" && return; }
    [ "$found" != 0 ] || { echo "${host%%.*} has not loaded the user. Check that an operator is running" && return; }
    touch "has.$host"
    status=:InProgress # it was read too early to tell
  done
  # If the user were removed before the operator is done, it would see the spec that it last completed, and leave the user in.
  [ "$status" != :InProgress ] || echo 'the operator is still at work on the cluster. Run pulumi up again, or raise timeout'
}

while problem=$(pending) && [ -n "$problem" ]; do
  [ "$(date +%s)" -lt "$deadline" ] || fail "After $TIMEOUT s, $problem."
  echo "Waiting: $problem."
  sleep 1
done
echo "No running host is without the user."
