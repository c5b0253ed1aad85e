# shellcheck disable=SC2034
# Two Kubernetes clusters may keep hosts of the same name under one prefix, as after a restore elsewhere. So each leaves a mark beside their folders.
# The mark stays the same for a cluster that is made again in the same place. It needs lib.AddOwner.
OWNERS=.owners
OWNER=$(printf %s "${KUBERNETES_CA:-}" | sha256sum | cut -c1-16)
