# shellcheck shell=sh disable=SC2154
# Waits until every host's volume has the size asked for. The operator only logs a resize that Kubernetes turns down.

wait_for_volumes() {
  while :; do
    items "persistentvolumeclaims?$ours" "$SQL_VOLUMES" --param_size="$SIZE" --param_prefix="$CLAIM_NAME-$HOST_PREFIX" \
      --param_shards="$SHARDS" --param_replicas="$REPLICAS" >claim || : >claim
    read -r verdict name request capacity class <claim || verdict=
    case $verdict in
    ok) return ;;
    refused)
      fail "storage.size: storage class \"$class\" did not grow $name from $request to $SIZE." \
        "Set allowVolumeExpansion on the class and give reconcileId a new value," \
        "or go back with allowChanges: [\"storage.size:$SIZE->$request\"]."
      ;;
    growing)
      ! time_is_up || fail "storage.size: after $TIMEOUT s, storage class \"$class\" has not grown $name from $capacity to $SIZE." \
        "If its driver resizes only on a mount, delete the pod. $(latest_warning '!=')"
      progress "$name is growing."
      ;;
    missing) ! time_is_up || fail "After $TIMEOUT s, a host has no claim for its volume. Give reconcileId a new value." ;;
    *) ! time_is_up || fail "The verify Job cannot read the Kubernetes API: $(api_failure)" ;;
    esac
    sleep 2
  done
}
