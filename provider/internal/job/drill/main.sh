# Checks that each file of the latest backup is in the bucket with its size, that each table has the rows of the manifest,
# and then each MergeTree part against its checksums. For that, a disk is laid over the backup's objects, and a table of ours takes their parts for its own. Nothing is copied.
. ../lib/job.sh
. ../lib/store.sh

# The folder of the table that check-parts.sql attaches. It follows from that table's UUID.
table=/tmp/batch/backups/store/000/00000000-0000-4000-8000-000000000001

local_engine() { clickhouse local --config-file reader.xml --path /tmp/batch/engine "$@"; }

# server_engine is for encrypted columns, as only a server loads their keys. It listens inside the pod alone.
server_engine() {
  mkdir -p /tmp/batch/config.d
  cp reader.xml /tmp/batch/config.xml
  echo '<clickhouse><path>/tmp/batch/server/</path><listen_host>127.0.0.1</listen_host><tcp_port>9000</tcp_port><send_crash_reports><enabled>0</enabled></send_crash_reports>
    <profiles><default/></profiles><users><default><password/></default></users></clickhouse>' >/tmp/batch/config.d/server.xml
  CLICKHOUSE_WATCHDOG_ENABLE=0 clickhouse-server --config-file /tmp/batch/config.xml >&2 &
  until clickhouse-client --host 127.0.0.1 --query 'SELECT 1' >/dev/null 2>&1; do kill -0 $! && sleep 0.3 || return; done
  engine_status=0
  clickhouse-client --host 127.0.0.1 --receive_timeout 86400 "$@" || engine_status=$?
  kill -KILL $! && { wait $! || true; }
  return $engine_status
}

# engine WHAT SQL [ARGUMENT...] leaves the answer in the file `answer`. SQL must end with a line that says end.
engine() {
  engine_what=$1
  shift
  if_stopped "The drill could not $engine_what in time. Raise timeout."
  "${engine_program:-local_engine}" --format TabSeparatedRaw --max_threads 2 --s3_retry_attempts 5 ${NO_HIVE:+"$NO_HIVE"} \
    --param_url="$URL" --param_name="$name" --param_base="$base" --multiquery --query "$@" >output 2>errors </dev/null &&
    [ "$(tail -n 1 output)" = end ] || fail "The drill could not $engine_what: $(store_problem backup read 'Correct the Secret.')"
  sed '$d' output >answer
}

# broken PROBLEM. A later backup could build on the same objects, unless it is a full one.
broken() {
  [ "$HIDE_DETAILS" = false ] || { echo "$1" && set -- "the Job's log says where"; }
  fail "Backup $name cannot be restored: $1. Take a full backup: give backup.runId a new value, with no backup.fullEvery."
}

# lay_out FIRST LAST writes the disk's record of each file of those parts, and prints a projection for each name that they use.
# A record is its version, the number and size of its objects, each object's size and key, no other link, and that it is read-only.
lay_out() {
  rm -rf /tmp/batch
  awk -F '\t' -v first="$1" -v last="$2" '$1 > last { exit } $1 >= first' files >batch.tsv
  awk -F '\t' -v table="$table" '{ folder = table "/all_" $1 "_" $1 "_0/" $3; sub("/[^/]*$", "", folder); print folder }' batch.tsv | sort -u | tr '\n' '\0' | xargs -0 mkdir -p
  awk -F '\t' -v table="$table" '{
    file = table "/all_" $1 "_" $1 "_0/" $3
    printf "3\n%d\t%s\n", (NF - 4) / 2, $4 >file
    for (i = 5; i < NF; i += 2) printf "%s\t%s\n", $i, $(i + 1) >file
    printf "1\n1\n" >file
    close(file)
  }' batch.tsv
  # shellcheck disable=SC2016 # the backticks are SQL's
  cut -f3 batch.tsv | sed -n 's|[.]proj/.*||p' | sort -u | sed -e 's/[\\`]/\\&/g' -e 's/.*/, PROJECTION `&` (SELECT x ORDER BY x)/' | tr -d '\n'
}

# check_parts FIRST LAST. A part that does not load is left out in silence, so each must be named as good.
check_parts() {
  projections=$(lay_out "$1" "$2")
  ! grep -q '<encryption_codecs' reader.xml || engine_program=server_engine
  engine 'check the parts' "CREATE DATABASE drill ENGINE = Atomic;
    ATTACH TABLE drill.parts UUID '${table##*/}' (x UInt8$projections) $SQL_CHECK_PARTS"
  engine_program=
  bad=$(awk -F '\t' 'FILENAME == "answer" { if ($2 == 1) good[$1]; next } !(("all_" $1 "_" $1 "_0") in good) { print $2; exit }' answer batch.tsv)
  [ -z "$bad" ] || { awk -F '\t' '$2 != 1' answer && broken "the part $bad is corrupt"; }
}

main() {
  printf %s "$READER" >reader.xml
  name='' base=''
  engine 'list the backups' "$SQL_FIND_BACKUP"
  read -r name base base_is manifest <answer
  if [ "$name" = none ] && [ "$MAY_BE_EMPTY" = true ]; then
    echo "There is no backup to check yet."
    return
  fi
  [ "$name" != none ] || fail "The drill found no complete backup. Take one: give backup.runId a new value."
  [ "$base_is" = there ] || broken "the full backup that it builds on, $base, is gone"

  engine "list the files of backup $name" "$SQL_FIND_MISSING"
  [ ! -s answer ] || { cat answer && broken "$(head -n 1 answer)"; }
  if [ "$manifest" = true ]; then
    engine "count the rows of backup $name" "$SQL_COMPARE_COUNTS" --param_pattern='/count[.]txt$'
    [ ! -s answer ] || { cat answer && broken "$(head -n 1 answer)"; }
  fi
  engine "list the parts of backup $name" "$SQL_LIST_PARTS"
  mv answer files
  parts=$(tail -n 1 files | cut -f1)
  # A few parts at a time, so that memory does not grow with their number.
  step=${BATCH:-200}
  for first in $(seq 1 "$step" "${parts:-0}"); do check_parts "$first" $((first + step - 1)); done
  echo "Backup $name is intact: every file is there, and ${parts:-0} part(s) match their checksums." | tee /dev/termination-log
  engine "read what backup $name lacks" "$SQL_READ_LACKS"
  sed 's/.*/It lacks &./' answer
}

run main
