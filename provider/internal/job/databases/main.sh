#!/bin/sh
# Creates each database on each host. ON CLUSTER would need a Keeper, and would not say which host failed.
# shellcheck source-path=SCRIPTDIR
. ../lib/job.sh
. ../lib/client.sh
. ../lib/hosts.sh

# create HOST INPUT NAME ENGINE
create() {
  if [ "$4" = Atomic ]; then
    sql "$1" "create $2 on $1" "$SQL_CREATE_ATOMIC" --param_name="$3"
  else
    sql "$1" "create $2 on $1" "$(fill "$SQL_CREATE_REPLICATED" COLLECTION "$COLLECTION")" --param_name="$3" --param_path="/clickhouse/$NAME/databases/$3"
  fi
}

main() {
  for host in $(hosts); do
    sql "$host" "reach $host" "$SQL_LIST_DATABASES"
    present=$answer index=0
    for entry in $DATABASES; do
      database=${entry%:*} engine=${entry#*:} input="databases[$index]" index=$((index + 1))
      found=$(printf '%s\n' "$present" | sed -n "s/^$database://p")
      [ "${found:-$engine}" = "$engine" ] ||
        fail "$input.engine: on $host this database is $found, and an engine cannot change. Set it back, or use a new database."
      [ -n "$found" ] || create "$host" "$input" "$database" "$engine"
    done
  done
  echo "Every host has the databases."
}

run main
