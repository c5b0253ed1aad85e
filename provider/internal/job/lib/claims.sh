# shellcheck shell=sh
# Needs kubernetes.sh and the settings NAME and CLAIM_NAME.

# has_volume HOST says whether a host that does not answer may still hold rows.
has_volume() {
  volumes=$(items "persistentvolumeclaims?labelSelector=clickhouse.altinity.com/chi=$NAME" "$SQL_HAS_VOLUME" --param_claim="$CLAIM_NAME-$1-0") && [ -n "$volumes" ] ||
    fail "This Job cannot read the Kubernetes API: $(api_failure)"
  [ "$volumes" != 0 ]
}
