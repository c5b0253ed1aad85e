#!/bin/sh
# Deletes this cluster's backups that are too old, or dead. It goes by their names, which end in the cluster's id.
# shellcheck source-path=SCRIPTDIR
. ../lib/job.sh

# Without the cluster's own login, the AWS CLI would fall back to the node's.
export HOME=/tmp AWS_DEFAULT_REGION="$REGION" AWS_EC2_METADATA_DISABLED=true

store() { aws ${ENDPOINT:+--endpoint-url "$ENDPOINT"} "$@" 2>errors </dev/null || fail "Pruning failed: $(reason <errors)"; }

# list FILE PREFIX QUERY [ARGUMENT...] writes what the store has under a prefix. Where that is nothing, the AWS CLI prints None.
list() {
  list_file=$1 list_prefix=$2
  shift 2
  store s3api list-objects-v2 --bucket "$BUCKET" --prefix "$list_prefix" --output text --query "$@" >"$list_file"
  grep -q . "$list_file" || fail "Pruning failed: the store's list of $list_prefix is empty."
}

# remove NAME WHY. Once .backup is gone the backup no longer counts, however far the rest gets.
remove() {
  store s3 rm --quiet "s3://$BUCKET/$PREFIX/$1/.backup"
  store s3 rm --quiet --recursive "s3://$BUCKET/$PREFIX/$1/"
  echo "Deleted $1, which $2."
}

main() {
  list folders "$PREFIX/" 'CommonPrefixes[].[Prefix]' --delimiter /
  sed -n "s|^$PREFIX/\([0-9]\{14\}-$ID\)/\$|\1|p" folders | sort -r >ours
  oldest=$(date -u -d "@$(($(date +%s) - DAYS * 86400))" +%Y%m%d%H%M%S)

  complete=0
  while read -r name; do
    list marker "$PREFIX/$name/.backup" 'Contents[].[Key]'
    if ! grep -qxF "$PREFIX/$name/.backup" marker; then
      # One that is newer than every complete backup may still be running.
      [ "$complete" -eq 0 ] || remove "$name" 'never finished'
    elif [ $((complete += 1)) -gt "$KEEP_LAST" ] && [ "$KEEP_LAST" -gt 0 ] && [ "${name%-*}" -le "$oldest" ]; then
      remove "$name" 'is past its retention'
    fi
  done <ours
  echo "Pruning is done."
}

run main
