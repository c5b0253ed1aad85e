#!/bin/sh
# Moves what SQL made on each host to Keeper. An entity is a user, role, row policy, quota or settings profile.
#
# Entities refer to each other by id, and each host gave its copy of a name another id. Keeper's copy is kept, or else the first
# host's. What refers to another copy is pointed at the kept one, and only then are the others dropped.
# Until that is done a row policy could miss its user, so a fence, itself a row policy, makes queries of its table fail.
# Each step is worked out from what the hosts have now, so a Job that was killed goes on where it stopped.
# shellcheck source-path=SCRIPTDIR
. ../lib/job.sh
. ../lib/client.sh
. ../lib/hosts.sh

first=${HOST_PREFIX}0-0

# record FILE PREFIX adds the lines of the last answer to a file, each after the prefix and a tab.
record() { printf '%s\n' "$answer" | awk -v prefix="$2" '$0 != "ok" { print prefix "\t" $0 }' >>"$1"; }

# show HOST SQL leaves definitions in $answer. A server can be set up to show password hashes, which this turns off.
show() { sql "$1" "read the definitions on $1" "$2 SELECT 'ok'" --format_display_secrets_in_show_and_select=0; }

# reload has each host take up what Keeper has now.
reload() { for host in $(hosts); do sql "$host" "reload the users of $host" "SYSTEM RELOAD USERS; SELECT 'ok'"; done; }

# survey writes what the hosts have to the files `entities` and `lines`.
survey() {
  reload
  : >entities
  : >lines
  for host in $(hosts); do
    sql "$host" "list the users of $host" "$SQL_LIST_ENTITIES"
    record entities "$host"
    # A name means Keeper's copy. Only SHOW ACCESS also has a copy on the disk that this one hides.
    in_keeper=$(printf '%s\n' "$answer" | awk -F '\t' '$3 == "replicated" {
      print "SHOW CREATE " $1 " " $2 ";"
      if ($1 == "USER" || $1 == "ROLE") print "SHOW GRANTS FOR " $2 ";"
    }')
    show "$host" "$in_keeper"
    record lines "$host\t1"
    show "$host" 'SHOW ACCESS;'
    record lines "$host\t0"
  done
}

# plan SQL runs a query over the survey and the tables of copies.sql. It writes the rows to the file `plan`, in the order of their first column.
# The optimizer of 24.8 loses a column of these queries, so it is off.
plan() {
  sql "$first" 'compare the hosts' "$SQL_COPIES SELECT * FROM ($1) UNION ALL SELECT 0, '', 'end'" --param_fence="$FENCE" --query_plan_enable_optimizations=0 \
    --external --file entities --name entities --format TabSeparatedRaw \
    --structure 'host String, kind String, name String, storage String, target String, is_permissive UInt8, to_all UInt8, grantees String' \
    --external --file lines --name lines --format TabSeparatedRaw --structure 'host String, of_keeper UInt8, line String'
  printf '%s\n' "$answer" | sort -n | cut -f 2- | awk -F '\t' '$2 != "end"' >plan
}

# apply WHAT SQL runs each statement that the query plans, on the host that it names.
apply() {
  plan "$2"
  while IFS=$(printf '\t') read -r host statement; do
    sql "$host" "$1 on $host" "$statement; SELECT 'ok'"
  done <plan
}

# refuse SQL fails with the first problem that the query finds.
refuse() {
  plan "$1"
  [ ! -s plan ] || fail "replicateSqlUsers: $(head -n 1 plan | cut -f 2)"
}

has_local() { cut -f 4 entities | grep -qx local_directory; }

# gather leaves Keeper with a copy of each name, and with no reference to any other copy.
gather() {
  refuse "$SQL_FIND_CONFLICTS"
  apply 'fence a table' "$SQL_PLAN_FENCES"
  reload
  apply 'move to Keeper' "$SQL_PLAN_MOVES"
  survey
  apply 'refer to the kept copy' "$SQL_PLAN_REFERENCES"
  survey
  refuse "$SQL_FIND_UNEVEN"
}

# Dropping one spare copy changes those that refer to it, so they cannot be compared again. A role in Keeper records that they were.
is_gathered() { cut -f 2,3 entities | tr '\t' ' ' | grep -qxF "ROLE \`$FENCE\`"; }

main() {
  [ "$IS_ON" = true ] || return 0
  survey
  if has_local && ! is_gathered; then
    gather
    sql "$first" 'record the move' "CREATE ROLE $FENCE; SELECT 'ok'"
    echo "A user that several hosts had keeps the password that it had in Keeper, or else on the first of them."
    survey
  fi
  if is_gathered; then
    apply 'drop a spare copy' "$SQL_PLAN_DROPS"
    sql "$first" 'record the move' "DROP ROLE $FENCE; SELECT 'ok'"
    survey
  fi
  ! has_local || fail "replicateSqlUsers: a host still has a user, role or limit on its disk. Run pulumi up again."
  apply 'remove a fence' "$SQL_PLAN_UNFENCING"
  reload
  echo "Keeper has all that SQL made, and every host enforces it."
}

run main
