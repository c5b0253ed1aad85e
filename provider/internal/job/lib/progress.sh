# shellcheck shell=sh disable=SC3028
# Tells whoever runs pulumi up what the Job is waiting for. It needs kubernetes.sh and put.sh.

# progress TEXT. Pulumi cannot read a Job's log, but shows each Event of the type Warning about it. If that is refused, only the log has it.
progress() {
  [ "$*" != "${last_progress:-}" ] || return 0
  last_progress=$*
  printf '%s\n' "$*"
  [ -n "${JOB_UID:-}" ] || return 0
  cat >hint.json <<JSON
{"apiVersion": "v1", "kind": "Event", "metadata": {"name": "$HOSTNAME.progress"}, "type": "Warning", "reason": "Waiting",
 "involvedObject": {"apiVersion": "batch/v1", "kind": "Job", "namespace": "$NAMESPACE", "name": "${JOB_NAME:-}", "uid": "${JOB_UID:-}"},
 "lastTimestamp": "$(date -u +%Y-%m-%dT%H:%M:%SZ)", "message": "$(printf %s "$*" | tr '\000-\037' ' ' | sed 's/[\\"]/\\&/g')"}
JSON
  put "/api/v1/namespaces/$NAMESPACE/events/$HOSTNAME.progress" hint.json
}
