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
    # One that was restored or made by hand may be elsewhere in Keeper, and a second at our own path would share nothing with it.
    path=$(sed -n "s/^$3:Replicated://p" present-* | head -n 1 | grep . || echo "$DATABASES_PATH$3")
    sql "$1" "create $2 on $1" "$(fill "$SQL_CREATE_REPLICATED" COLLECTION "$COLLECTION")" --param_name="$3" --param_path="$path"
  fi
}

main() {
  for host in $(hosts); do
    sql "$host" "reach $host" "$SQL_LIST_DATABASES"
    printf '%s\n' "$answer" >"present-$host"
  done
  for host in $(hosts); do
    index=0
    for entry in $DATABASES; do
      database=${entry%:*} engine=${entry#*:} input="databases[$index]" index=$((index + 1))
      found=$(sed -n "s/^$database:\([^:]*\).*/\1/p" "present-$host")
      [ "${found:-$engine}" = "$engine" ] ||
        fail "$input.engine: on $host this database is $found, and an engine cannot change. Set it back, or use a new database."
      [ -n "$found" ] || create "$host" "$input" "$database" "$engine"
    done
  done
  echo "Every host has the databases."
}

run main
