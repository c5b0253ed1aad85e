# shellcheck shell=sh disable=SC2154
# Waits until the pods are as this revision has them.

# old_host prints the first host whose pod is missing or has an earlier template.
old_host() {
  cut -f1,3 pods | sed -n 's/-0\t1$//p' >new-hosts
  hosts | grep -vxFf new-hosts | head -n 1
}

# The template has a digest of all that a server reads only when it starts. So a server in an earlier pod has that mounted, but not in effect.
wait_for_new_pods() {
  until list_pods && [ -z "$(old_host)" ]; do
    fail_if_scaled_down
    ! time_is_up || list_pods || fail "The verify Job cannot read the Kubernetes API: $(api_failure)"
    ! time_is_up || fail "After $TIMEOUT s, $(old_host) has no pod of this revision. Give reconcileId a new value. $(obstacle)"
    report_wait "$(old_host) has no pod of this update yet."
    sleep 2
  done
}

wait_for_no_pods() {
  until [ "$(items "pods?$ours" "$SQL_NO_PODS")" = ok ]; do
    ! time_is_up || fail "After $TIMEOUT s, a server is still running."
    sleep 2
  done
}

# A server answers a little before its probe lets it into the Service.
wait_for_ready_pods() {
  until list_pods && [ "$(cut -f1,4 pods | sed -n 's/-0\t1$//p' | grep -cxF "$(hosts)")" -eq $((SHARDS * REPLICAS)) ]; do
    ! time_is_up || fail "After $TIMEOUT s, a server is not ready. $(obstacle)"
    report_wait 'A server is not ready yet.'
    sleep 1
  done
}
