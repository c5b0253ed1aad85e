#!/bin/sh
# Gives the class to each claim that has none and has never bound.
# shellcheck source-path=SCRIPTDIR
. ../lib/job.sh
. ../lib/kubernetes.sh
. ../lib/put.sh
. ../lib/class.sh

installations="/apis/$API_VERSION/namespaces/$NAMESPACE/$RESOURCE?fieldSelector=metadata.name=$NAME"

unreadable() { fail "This Job cannot read the Kubernetes API: $(api_failure)"; }

# survey writes the file `claims`, which list-claims.sql describes.
survey() {
  items persistentvolumeclaims "$SQL_LIST_CLAIMS" --param_prefix="$CLAIM_PREFIX" --param_class="$CLASS" >claims || unreadable
  grep -qx end claims || unreadable
}

# Once the installation names a class, the edit has been accepted, and its token may go.
refuse_bound_claims() {
  [ "$PERMITTED" = false ] && other=$(sed -n 's/^other //p' claims | head -n 1 | grep .) || return 0
  classless=$(api "$installations" "$SQL_NAMES_NO_CLASS" | grep .) || unreadable
  [ "$classless" = 0 ] || fail "$INPUT: the claim $other, and a volume keeps its class for good, so only new hosts would get $CLASS." \
    "Name the class that it has, or leave the input out. To do it all the same, add allowChanges: [\"$TOKEN\"]."
}

give_classes() {
  for _ in 1 2 3 4; do
    survey
    refuse_bound_claims
    waiting=$(sed -n 's/^waiting //p' claims | grep .) || return 0
    for claim in $waiting; do give_class "$claim"; done
  done
  fail "$INPUT: Kubernetes did not give the class $CLASS to the claim $claim, which has never bound. Delete that claim, and run pulumi up."
}

# The operator would report a change of Keeper that comes while it is at work as Completed, before it has applied it.
# After an update that failed for want of a class, it is at work for another minute, and may make more claims.
is_keeper_unsettled() {
  [ "$RESOURCE" = clickhousekeeperinstallations ] && [ "$(date +%s)" -lt "${settled_due:=$(($(date +%s) + 180))}" ] &&
    [ "$(api "$installations" "$SQL_HINT_AT_WORK")" = 1 ]
}

main() {
  while is_keeper_unsettled; do
    give_classes
    sleep 2
  done
  give_classes
}

run main
