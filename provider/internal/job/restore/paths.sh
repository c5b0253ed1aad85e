# shellcheck shell=sh disable=SC2153,SC2154
# Keeps a restore away from the Keeper paths of its source. A replica made at one of them would join the source, and write into it.

# compare HOST WHAT SQL runs SQL over the table `definitions`.
compare() {
  sql "$1" "$2" "$3" --external --file definitions --name definitions --format TabSeparatedRaw \
    --structure 'kind String, database String, name String, path String, ending String'
}

# refuse_taken_paths fails if Keeper has a replica at a path of the backup, and no host of this cluster is that replica.
refuse_taken_paths() {
  for host in $(hosts); do
    compare "$host" "list the databases of $host" "$SQL_OTHER_DATABASE"
    [ "$answer" = none ] || fail "restore: on $host the database $answer has another engine or Keeper path than the restore would give it." \
      "Run DROP DATABASE $answer SYNC on each host, or leave it out of restore.databases."
    compare "$host" "read Keeper from $host" "$SQL_FIND_REPLICAS"
    printf '%s\n' "$answer" >>found
    sql "$host" "list the replicas of $host" "$SQL_OWN_REPLICAS"
    printf '%s\n' "$answer" >>own
  done
  taken=$(awk -F '\t' 'FILENAME == "own" { own[$0]; next } !($1 in own) { print $2 " would join the replica " $1; exit }' own found)
  [ -z "$taken" ] || fail "restore: $taken in Keeper, which is not this cluster's, and write into it." \
    "Use a new cluster with a Keeper or a keeper.external.root of its own, or leave that database out of restore.databases."
}

# create_databases makes each Replicated database on each host, at the path that the input databases would give it.
create_databases() {
  grep '^replicated' definitions >replicated || return 0
  for host in $(hosts); do
    while IFS=$(printf '\t') read -r _ _ database path ending; do
      sql "$host" "create $database on $host" "CREATE DATABASE IF NOT EXISTS $database ENGINE = Replicated('$path', '{shard}', '{replica}')
        SETTINGS collection_name = '$COLLECTION'$ending; SELECT 'ok'" --allow_experimental_database_replicated=1
    done <replicated
  done
}

# prepare_paths leaves in $settings what RESTORE needs in order to use the databases that were made for it.
# shellcheck disable=SC2034
prepare_paths() {
  read_backup "$HOST" "read the backup's definitions" "$SQL_READ_DEFINITIONS" --param_pattern='**.sql' --param_databases="$DATABASES" \
    --param_left_out="$NOT_DATABASES" --param_databases_path="$DATABASES_PATH"
  printf '%s\n' "$answer" >definitions
  settings=
  if [ "$HAS_KEEPER" = false ]; then
    ! grep -q '^replicated\|^table' definitions || fail "restore: backup $name has replicated data, and this cluster has no Keeper. Set keeper.enabled: true."
    return 0
  fi
  refuse_taken_paths
  create_databases
  [ ! -s replicated ] || settings=', allow_different_database_def = 1'
}
