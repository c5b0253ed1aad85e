#!/bin/sh
# Deletes this cluster's backups that are too old, or dead. It goes by their names, which end in the cluster's id.
# shellcheck source-path=SCRIPTDIR
. ../lib/job.sh

# Without the cluster's own login, the AWS CLI would fall back to the node's.
export HOME=/tmp AWS_DEFAULT_REGION="$REGION" AWS_EC2_METADATA_DISABLED=true

if [ -n "$ADDRESSING" ]; then
  export AWS_CONFIG_FILE=/tmp/aws.ini
  printf '[default]\ns3 =\n  addressing_style = %s\n' "${ADDRESSING%Hosted}" >"$AWS_CONFIG_FILE"
fi
[ -z "${PULUMI_S3_CA:-}" ] || export AWS_CA_BUNDLE="$PULUMI_S3_CA"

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

has_mark() { grep -qxF "$PREFIX/$name/$1" marks; }

main() {
  list folders "$PREFIX/" 'CommonPrefixes[].[Prefix]' --delimiter /
  sed -n "s|^$PREFIX/\([0-9]\{14\}-$ID\)/\$|\1|p" folders | sort -r >ours
  oldest=$(date -u -d "@$(($(date +%s) - DAYS * 86400))" +%Y%m%d%H%M%S)

  # The newest come first. So each backup is met, and deleted, before the full one that it builds on.
  whole=0 is_newest=true
  : >needed
  while read -r name; do
    list marks "$PREFIX/$name/" 'Contents[].[Key]' --delimiter /
    if ! has_mark .backup; then
      # One that is newer than every complete backup may still be running.
      if [ "$is_newest" = false ]; then
        remove "$name" 'never finished'
        continue
      fi
    elif [ "$is_newest" = true ] && has_mark .partial; then
      echo "Nothing is pruned, as the latest backup may lack a table."
      return
    else
      is_newest=false
      if [ "$KEEP_LAST" -gt 0 ] && [ "$whole" -ge "$KEEP_LAST" ] && [ "${name%-*}" -le "$oldest" ] && ! grep -qxF "$name" needed; then
        remove "$name" 'is past its retention'
        continue
      fi
      has_mark .partial || whole=$((whole + 1))
    fi
    sed -n "s|^$PREFIX/$name/[.]base-||p" marks >>needed
  done <ours
  echo "Pruning is done."
}

run main
