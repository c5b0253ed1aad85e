# shellcheck shell=sh source-path=SCRIPTDIR
# Reads the servers' pods, and says what keeps one from starting. It needs progress.sh and the settings lib.Rollout.
. ../lib/unbound.sh

ours="labelSelector=clickhouse.altinity.com/chi=$NAME"

# list_pods writes the file `pods`, which pods.sql describes. The first list is kept, as `first-pods`.
list_pods() {
  if ! items "pods?$ours" "$SQL_PODS" --param_digest="$POD_DIGEST" >pods; then
    : >pods
    return 1
  fi
  [ -f first-pods ] || cp pods first-pods
}

# crash_log POD OPTION prints part of the log of the container that ended last. The one that runs now may have got no further.
crash_log() { api "/api/v1/namespaces/$NAMESPACE/pods/$1/log?previous=true&$2" 'SELECT body FROM reply'; }

# crash POD EXIT_CODE prints why that container ended. It fails unless the container had this revision's files:
# kubelet delivers them late, so a container that starts during this Job may still get the old ones.
crash() {
  crash_log "$1" limitBytes=2000 | grep -qF "config.d of $TASK_ID and users.d of $TASK_ID" || return 1
  case $2 in
  0 | 137 | 143) echo "$1 is stopped as it starts, for lack of memory or by a probe. Raise podResources or probes.startup." ;;
  *)
    crash_log "$1" tailLines=300 >crash.log && grep -q . crash.log || return 1
    echo "$1 cannot start: $(reason <crash.log)"
    ;;
  esac
}

# A container that was there when this Job began proves nothing: its cause may have been mended, or the operator may have stopped it.
# In a new pod, the first container gets one more try.
fail_on_crash() {
  list_pods || return 0
  while read -r pod uid is_new ready _ ended code _; do
    before=$(grep -F "$uid" first-pods | cut -f5)
    [ "$is_new$ready" = 10 ] && [ "$ended" -gt "${before:-0}" ] || continue
    ! why=$(crash "$pod" "$code") || fail "$why"
  done <pods
}

# latest_warning OPERATOR is about a pod (=), or about anything else (!=).
latest_warning() {
  items "events?fieldSelector=type=Warning,involvedObject.kind$1Pod" "$SQL_WARNING" --param_prefix="$HOST_PREFIX" || true
}

# obstacle prints what keeps a pod from starting, or else the latest warning.
obstacle() {
  list_pods || true
  while read -r pod _ _ ready _ _ code waiting; do
    [ "$ready" = 0 ] || continue
    if [ "$code" -ne 0 ] && crash "$pod" "$code"; then return; fi
    [ -z "$waiting" ] || { echo "$pod cannot start: $waiting" && return; }
  done <pods
  if cut -f4 pods | grep -qx 0; then latest_warning '='; else latest_warning '!='; fi
}

# report_wait OTHERWISE shows what a pod is waiting for, at most every 5 s. It ends the Job if that is a volume that will not come.
report_wait() {
  [ "$(date +%s)" -ge "${next_report:=$(($(date +%s) + 3))}" ] || return 0
  next_report=$(($(date +%s) + 5))
  awaited=$(items "pods?$ours" "$SQL_HINT_WAITING") || return 0
  progress "${awaited:-$1}"
  fail_if_unbound "$awaited" "$ours" "$CLAIM_NAME-$HOST_PREFIX" storage.storageClassName
}

# The operator does not notice a StatefulSet that was scaled down by hand, so waiting for its pod is of no use.
fail_if_scaled_down() {
  stopped=$(api "/apis/apps/v1/namespaces/$NAMESPACE/statefulsets?$ours" "$SQL_SCALED_DOWN") || return 0
  [ -z "$stopped" ] || fail "$stopped has been scaled to 0, which the operator does not undo. Run: kubectl scale statefulset $stopped --namespace $NAMESPACE --replicas 1"
}
