# shellcheck shell=sh
# Needs kubernetes.sh and put.sh.

# hurry HOST has kubelet deliver that host's files now, by changing an annotation of its pod. Kubelet would otherwise take a minute or more.
# Nothing depends on it, so a failure is ignored.
hurry() {
  hurried=/api/v1/namespaces/$NAMESPACE/pods/${1%%.*}-0
  ! api "$hurried" "$SQL_HINT_SYNC" >hint.json || put "$hurried" hint.json
}
