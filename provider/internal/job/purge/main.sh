# Deletes the folder of each host that this cluster has ever had. Backups and other clusters may share the prefix, so nothing else is touched.
FAILURE='Emptying the prefix failed'
. ../lib/job.sh
. ../lib/awscli.sh
. ../lib/owner.sh

# own_folders writes the file `ours`, with the key of each folder <shard>/<host>/ that has an object.
own_folders() {
  list folders "$PREFIX/" 'CommonPrefixes[].[Prefix]' --delimiter /
  sed -n "s|^$PREFIX/\([0-9][0-9]*\)/\$|\1|p" folders >shards
  while read -r shard; do
    list hosts "$PREFIX/$shard/$HOST_PREFIX$shard-" 'CommonPrefixes[].[Prefix]' --delimiter /
    sed -n "\|^$PREFIX/$shard/$HOST_PREFIX$shard-[0-9][0-9]*/\$|p" hosts
  done <shards >ours
}

# Its own mark goes first, so that the last of two clusters empties the folders.
refuse_shared_folders() {
  store s3 rm --only-show-errors "s3://$BUCKET/$PREFIX/$OWNERS/$OWNER"
  list owners "$PREFIX/$OWNERS/" 'Contents[].[Key]'
  other=$(grep -vx None owners | head -n 1)
  [ -z "$other" ] || fail "A cluster of the same name in another Kubernetes cluster keeps its data in the same folders, so nothing was deleted." \
    "If that cluster is gone, delete the object s3://$BUCKET/$other."
}

main() {
  refuse_shared_folders
  own_folders
  while IFS= read -r own; do
    store s3 rm --only-show-errors --recursive "s3://$BUCKET/$own"
  done <ours
  own_folders
  [ ! -s ours ] || fail "$FAILURE: $(head -n 1 ours) still has objects. Check that the policy lets this login delete them."
  echo 'No host has an object left.'
}

run main
