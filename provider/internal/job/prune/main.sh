# Deletes this cluster's backups that are too old, or dead. It goes by their names, which end in the cluster's id.
FAILURE='Pruning failed'
. ../lib/job.sh
. ../lib/awscli.sh

# remove NAME WHY. Once .backup is gone the backup no longer counts, however far the rest gets.
remove() {
  store s3 rm --quiet "s3://$BUCKET/$PREFIX/$1/.backup"
  store s3 rm --quiet --recursive "s3://$BUCKET/$PREFIX/$1/"
  echo "Deleted $1, which $2."
}

has_mark() { grep -qxF "$PREFIX/$name/$1" marks; }

is_partial() { has_mark .partial || { has_mark .wants-manifest && ! has_mark .manifest; }; }

main() {
  list folders "$PREFIX/" 'CommonPrefixes[].[Prefix]' --delimiter /
  sed -n "s|^$PREFIX/\([0-9]\{14\}-$ID\)/\$|\1|p" folders | sort -r >ours
  oldest=$(date -u -d "@$(($(date +%s) - DAYS * 86400))" +%Y%m%d%H%M%S)

  # The newest come first. So each backup is met, and deleted, before the full one that it builds on.
  # keepLast counts twice: all complete backups, and the whole ones alone. So partial ones are pruned too, and never push out a whole one.
  complete=0 whole=0
  : >needed
  while read -r name; do
    list marks "$PREFIX/$name/" 'Contents[].[Key]' --delimiter /
    if ! has_mark .backup; then
      # One that is newer than every complete backup may still be running.
      if [ "$complete" -gt 0 ]; then
        remove "$name" 'never finished'
        continue
      fi
    else
      newer=$complete
      is_partial || newer=$whole
      if [ "$KEEP_LAST" -gt 0 ] && [ "$newer" -ge "$KEEP_LAST" ] && [ "${name%-*}" -le "$oldest" ] && ! grep -qxF "$name" needed; then
        remove "$name" 'is past its retention'
        continue
      fi
      complete=$((complete + 1))
      is_partial || whole=$((whole + 1))
    fi
    sed -n "s|^$PREFIX/$name/[.]base-||p" marks >>needed
  done <ours
  echo "Pruning is done."
}

run main
