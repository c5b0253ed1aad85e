# shellcheck shell=sh
# Needs kubernetes.sh and the setting CLASS.

# fail_if_unbound AWAITED SELECTOR PREFIX INPUT ends the Job if a pod waits for a volume that will not come. AWAITED is a line of hint-waiting.sql.
fail_if_unbound() {
  case $1 in *'waits for a volume'* | *'volume to be made') ;; *) return 0 ;; esac
  items "persistentvolumeclaims?$2" "$SQL_HINT_UNBOUND" --param_prefix="$3" --param_class="$CLASS" >unbound && read -r claim class <unbound || return 0
  [ -n "$CLASS" ] || fail "$4: is not set, and Kubernetes has no default storage class, so the claim $claim gets no volume." \
    'Name a class that kubectl get storageclass lists, and run pulumi up.'
  fail "$4: the claim $claim has never bound, and keeps the class that it was made with (${class:-none})." \
    "Run: kubectl delete pvc $claim --namespace $NAMESPACE, and give reconcileId a new value."
}
