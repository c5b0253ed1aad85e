# shellcheck shell=sh disable=SC3028
# Tells whoever runs pulumi up what it is waiting for. It needs kubernetes.sh and put.sh.

# tell API_VERSION KIND NAME UID TEXT. Pulumi cannot read a Job's log, but shows each Event of the type Warning about an object that it waits for.
# If the Event is refused, only the log has the text.
tell() {
  [ "$*" != "${last_told:-}" ] || return 0
  last_told=$*
  printf '%s\n' "$5"
  [ -n "$4" ] || return 0
  cat >hint.json <<JSON
{"apiVersion": "v1", "kind": "Event", "metadata": {"name": "$HOSTNAME.progress"}, "type": "Warning", "reason": "Waiting",
 "involvedObject": {"apiVersion": "$1", "kind": "$2", "namespace": "$NAMESPACE", "name": "$3", "uid": "$4"},
 "lastTimestamp": "$(date -u +%Y-%m-%dT%H:%M:%SZ)", "message": "$(printf %s "$5" | tr '\000-\037' ' ' | sed 's/[\\"]/\\&/g')"}
JSON
  put "/api/v1/namespaces/$NAMESPACE/events/$HOSTNAME.progress" hint.json
}

# progress TEXT is about this Job.
progress() { tell batch/v1 Job "${JOB_NAME:-}" "${JOB_UID:-}" "$*"; }
