# shellcheck shell=sh

# hosts prints the name of each host. It needs the settings HOST_PREFIX, SHARDS and REPLICAS.
hosts() {
  for shard in $(seq 0 $((SHARDS - 1))); do seq 0 $((REPLICAS - 1)) | sed "s/^/$HOST_PREFIX$shard-/"; done
}
