# shellcheck shell=sh
# Waits until the operator has completed this revision, and says what stands in the way.
deadline=$(($(date +%s) + TIMEOUT))
OURS="labelSelector=clickhouse.altinity.com/chi=$NAME"
time_is_up() { [ "$(date +%s)" -ge "$deadline" ]; }

# The operator's status is stale until it carries this revision's taskID.
progress() {
  api "/apis/clickhouse.altinity.com/v1/namespaces/$NAMESPACE/clickhouseinstallations/$NAME" "
    SELECT if(JSONExtractString(body, 'status', 'taskID') = '$TASK_ID', JSONExtractString(body, 'status', 'status'), 'Unseen'),
      JSONExtractString(body, 'status', 'errors', 1)
    FROM reply"
}

# One line for each pod: its uid, restarts, name, whether it is ready, its last exit code, and what it is waiting for.
# A pod of an earlier revision may be crashing until the operator comes to it, so its restarts count for nothing.
list_pods() {
  items pods "$OURS" "
    SELECT JSONExtractString(item, 'metadata', 'uid'),
      JSONExtractInt(arrayFirst(c -> JSONExtractString(c, 'name') = 'clickhouse', JSONExtractArrayRaw(item, 'status', 'containerStatuses')) AS container,
        'restartCount') * (position(item, '$POD_DIGEST') > 0),
      JSONExtractString(item, 'metadata', 'name'), toUInt8(JSONExtractBool(container, 'ready')),
      JSONExtractInt(container, 'lastState', 'terminated', 'exitCode'),
      replaceAll(concat(JSONExtractString(container, 'state', 'waiting', 'message'), JSONExtractString(
        arrayFirst(c -> JSONExtractString(c, 'type') = 'PodScheduled', JSONExtractArrayRaw(item, 'status', 'conditions')), 'message')), '\n', ' ')
    FROM items"
}

# Writes the file `unready`: name, new restarts, exit code and what it is waiting for.
# Only restarts during this Job count: earlier ones belong to earlier revisions.
find_unready() {
  : >unready
  list_pods >pods || return 0
  [ -f first-seen ] || cp pods first-seen
  while read -r uid restarts pod ready rest; do
    before=$(grep "$uid" first-seen | cut -f2)
    [ "$ready" = 1 ] || echo "$pod $((restarts - ${before:-0})) $rest"
  done <pods >unready
}

# latest_warning OPERATOR is about a pod (=), or about anything else (!=).
latest_warning() {
  items events "fieldSelector=type=Warning,involvedObject.kind$1Pod" "
    SELECT concat(JSONExtractString(item, 'involvedObject', 'name') AS object, ': ', JSONExtractString(item, 'message'))
    FROM items WHERE position(object, '$HOST_PREFIX') > 0
    ORDER BY greatest(JSONExtractString(item, 'lastTimestamp'), JSONExtractString(item, 'eventTime')) DESC LIMIT 1"
}

# crash POD EXIT_CODE
crash() {
  case $2 in
  0 | 137 | 143) echo "$1 is stopped as it starts, for lack of memory or by a probe. Raise podResources or probes.startup." ;;
  *) echo "$1 cannot start: $(api "/api/v1/namespaces/$NAMESPACE/pods/$1/log?tailLines=300" 'SELECT body FROM reply' | reason)" ;;
  esac
}

# One restart may be the operator's own.
fail_on_crash_loop() {
  find_unready
  while read -r pod restarts code _; do
    [ "$restarts" -lt 2 ] || fail "$(crash "$pod" "$code")"
  done <unready
}

obstacle() {
  find_unready
  read -r pod restarts code waiting <unready || true
  if [ "${code:-0}" -ne 0 ] && [ "${waiting#back-off}" != "$waiting" ]; then
    crash "$pod" "$code"
  elif [ -n "${waiting:-}" ]; then
    echo "$pod cannot start: $waiting"
  elif [ -n "${pod:-}" ]; then
    latest_warning '=' || true
  else
    latest_warning '!=' || true
  fi
}

wait_for_operator() {
  round=0 unreadable=0
  while :; do
    if progress >state; then unreadable=0; else unreadable=$((unreadable + 1)); fi
    read -r status error <state || status=Unreadable
    case $status in
    Completed) return ;;
    Aborted)
      cause=$(obstacle)
      fail "The operator gave up: ${cause:-$error} Once that is mended, run pulumi up, with a new reconcileId if the cause was not in the inputs."
      ;;
    Unreadable) if [ "$unreadable" -ge 30 ] || time_is_up; then fail "The verify Job cannot read the Kubernetes API: $(api_failure)"; fi ;;
    Unseen) ! time_is_up || fail "No operator took up this change in $TIMEOUT s. Check that one is running, and watches namespace $NAMESPACE." ;;
    *)
      ! time_is_up || fail "Not ready after $TIMEOUT s. $(obstacle | grep . || echo 'If the operator is still at work, raise timeout.')"
      [ $((round % 4)) -ne 0 ] || fail_on_crash_loop
      round=$((round + 1))
      ;;
    esac
    echo "The installation is $status."
    sleep 2
  done
}
