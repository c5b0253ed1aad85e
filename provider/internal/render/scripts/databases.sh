# shellcheck shell=sh disable=SC2154,SC2034,SC2153
# Creates each database on each host. ON CLUSTER would need a Keeper, and would not say which host failed.
for shard in $(seq 0 $((SHARDS - 1))); do
  for replica in $(seq 0 $((REPLICAS - 1))); do
    HOST=$HOST_PREFIX$shard-$replica
    sql "reach $HOST" "SELECT concat(name, ':', engine) FROM system.databases"
    present=$answer index=0
    for entry in $DATABASES; do
      name=${entry%:*} engine=${entry#*:} input="databases[$index]" index=$((index + 1))
      found=$(printf '%s\n' "$present" | sed -n "s/^$name://p")
      [ "${found:-$engine}" = "$engine" ] ||
        fail "$input.engine: on $HOST this database is $found, and an engine cannot change. Set it back, or use a new database."
      [ -z "$found" ] || continue
      [ "$engine" = Atomic ] ||
        engine="Replicated('/clickhouse/$NAME/databases/$name', '{shard}', '{replica}') SETTINGS collection_name = '$COLLECTION'"
      sql "create $input on $HOST" "CREATE DATABASE IF NOT EXISTS \`$name\` ENGINE = $engine"
    done
  done
done
echo "Every host has the databases."
