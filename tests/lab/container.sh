#!/usr/bin/env bash
# Runs a command in one of the lab's images, with no Kubernetes. The tests of provider/internal/testing/loopback start it as process 1 of new
# namespaces, with the network namespace of their bridge as file 3.
# Usage: container.sh IMAGE FOLDER HOSTNAME ADDRESS [SOURCE:TARGET]... -- [VARIABLE=VALUE]... COMMAND...
# shellcheck source-path=SCRIPTDIR source=env.sh
source "$(dirname "$0")/env.sh"
(($$ == 1)) || exit 1
use_debian
image=$IMAGES/${1##*/} folder=$2 name=$3 address=$4 root=$2/root
shift 4

hostname "$name"
# A killed container's network lives on while its connections close, and would answer for this address. So its link goes first.
# The new link has the same MAC address, which the others have cached.
link=v${address##*.} mac=$(printf '02:00:00:00:01:%02x' "${address##*.}")
nsenter --net=/proc/self/fd/3 ip link delete "$link" 2>/dev/null || true
nsenter --net=/proc/self/fd/3 ip link add "$link" master bridge up type veth peer name eth0 address "$mac" netns 1
exec 3<&-
ip -batch - <<EOF
link set lo up
link set eth0 up
address add $address/24 dev eth0
EOF

# bind SOURCE TARGET
bind() {
  if [[ -d $1 ]]; then mkdir -p "$root$2"; else install -D /dev/null "$root$2"; fi
  mount --bind "$1" "$root$2"
}

mount --make-rprivate /
mkdir -p "$folder"/{root,upper,work}
mount -t overlay overlay -o "lowerdir=${image/:/-},upperdir=$folder/upper,workdir=$folder/work" "$root"
mkdir -p "$root/proc"
mount -t proc proc "$root/proc"
for path in /dev/{null,urandom} "${SHARED_FOLDERS[@]}"; do bind "$path" "$path"; done
while [[ $1 != -- ]]; do
  bind "${1%%:*}" "${1#*:}"
  shift
done
shift
exec unshare --root "$root" --wd /tmp --setuid 101 --setgid 101 /bin/env -i PATH=/usr/local/bin:/usr/bin:/bin "HOSTNAME=$name" AWS_EC2_METADATA_DISABLED=true "$@"
