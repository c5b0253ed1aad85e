#!/bin/sh
# Deletes the folder of each host that this cluster has ever had. Backups and other clusters may share the prefix, so nothing else is touched.
# shellcheck source-path=SCRIPTDIR
FAILURE='Emptying the prefix failed'
. ../lib/job.sh
. ../lib/awscli.sh

# own_folders writes the file `ours`, with the key of each folder <shard>/<host>/ that has an object.
own_folders() {
  : >ours
  list shards "$PREFIX/" 'CommonPrefixes[].[Prefix]' --delimiter /
  while IFS= read -r folder; do
    shard=${folder#"$PREFIX/"}
    shard=${shard%/}
    case $shard in '' | *[!0-9]*) continue ;; esac
    list hosts "$folder$HOST_PREFIX$shard-" 'CommonPrefixes[].[Prefix]' --delimiter /
    while IFS= read -r host; do
      replica=${host#"$folder$HOST_PREFIX$shard-"}
      case ${replica%/} in '' | *[!0-9]*) ;; *) printf '%s\n' "$host" >>ours ;; esac
    done <hosts
  done <shards
}

main() {
  own_folders
  while IFS= read -r own; do
    store s3 rm --only-show-errors --recursive "s3://$BUCKET/$own"
  done <ours
  own_folders
  [ ! -s ours ] || fail "$FAILURE: $(head -n 1 ours) still has objects. Check that the policy lets this login delete them."
  echo 'No host has an object left.'
}

run main
