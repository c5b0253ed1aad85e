# Checks the input clusterDomain. It needs the setting CLUSTER_DOMAIN.

# has_services DOMAIN says whether DNS has the Service that every Kubernetes cluster has under that domain.
# The last dot keeps the resolver from trying the name inside other domains. An image has getent, or nslookup, or both.
has_services() {
  getent hosts "kubernetes.default.svc.$1." >/dev/null 2>&1 || nslookup "kubernetes.default.svc.$1." 2>/dev/null | grep -q '^Name:'
}

# check_domain fails only if it is sure. Kubelet writes the cluster's own domain into resolv.conf, but DNS may serve others too.
check_domain() {
  own_domain=$(sed -n 's/^search [^ ]* svc\.\([^ ]*[^ .]\).*/\1/p' /etc/resolv.conf 2>/dev/null) || return 0
  [ -n "$own_domain" ] && [ "$own_domain" != "$CLUSTER_DOMAIN" ] || return 0
  if_stopped 'clusterDomain: DNS did not answer in time. Check that pods of this namespace can reach it.'
  for _ in 1 2 3; do
    ! has_services "$CLUSTER_DOMAIN" || return 0
    sleep 1
  done
  # If this fails too, the fault is not in the input: this pod has no DNS, or no program to ask it with.
  has_services "$own_domain" || return 0
  fail "clusterDomain: no Service resolves under it, as the domain of this Kubernetes cluster is $own_domain. Set clusterDomain: $own_domain."
}
