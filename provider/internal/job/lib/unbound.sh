# shellcheck shell=sh source-path=SCRIPTDIR
# Needs kubernetes.sh, put.sh and the setting CLASS.
. ../lib/class.sh

# find_unbound AWAITED SELECTOR PREFIX CLASS sets $claim and $class if a pod waits for a volume that will not come. AWAITED is a line of hint-waiting.sql.
find_unbound() {
  case $1 in *'waits for a volume'* | *'volume to be made') ;; *) return 1 ;; esac
  items "persistentvolumeclaims?$2" "$SQL_HINT_UNBOUND" --param_prefix="$3" --param_class="$4" >unbound && read -r claim class <unbound
}

# fail_for_no_class INPUT
fail_for_no_class() {
  fail "$1: is not set, and Kubernetes has no default storage class, so the claim $claim gets no volume." \
    'Name a class that kubectl get storageclass lists, and run pulumi up.'
}

# fail_if_unbound AWAITED SELECTOR PREFIX INPUT
fail_if_unbound() {
  find_unbound "$1" "$2" "$3" "$CLASS" || return 0
  [ -n "$CLASS" ] || fail_for_no_class "$4"
  # The operator finishes an earlier update first, so it can still make claims with no class after the claims Job has run.
  if [ -z "$class" ] && [ "$(grep -scxF "$claim" given)" != 3 ]; then
    echo "$claim" >>given
    give_class "$claim"
    return 0
  fi
  fail "$4: the claim $claim has never bound, and keeps the class that it was made with (${class:-none})." \
    "Run: kubectl delete pvc $claim --namespace $NAMESPACE, and give reconcileId a new value."
}
