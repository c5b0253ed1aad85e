package render

import (
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// JobMargin lets a script reach its own deadline and say why, before Kubernetes or Pulumi ends it without a word.
const JobMargin = time.Minute

// Verify is the Job that waits for the operator and then queries every host.
//
// It waits in place of pulumi.com/waitFor, which has no way to fail: a server that cannot start
// would cost the whole timeout, and end with no reason.
func Verify(c *spec.Cluster, marks *rule.Marks) Object {
	jobs := serverJobs(c, marks)
	_, podDigest := serverPod(c)
	pod := jobs.pod("verify", map[string]string{
		"NAME":          c.Name,
		"NAMESPACE":     c.Namespace,
		"SERVICE":       names.ServiceHost(c),
		"HOST_PREFIX":   names.HostPrefix(c),
		"SHARDS":        strconv.Itoa(c.Shards),
		"REPLICAS":      strconv.Itoa(c.Replicas),
		"CLUSTER":       c.ClusterName,
		"KEEPER":        strconv.FormatBool(zookeeper(c) != nil),
		"SECURE":        strconv.FormatBool(c.TLS != nil),
		"PAUSED":        strconv.FormatBool(c.Paused),
		"CLAIM_NAME":    c.Storage.ClaimName,
		"SIZE":          string(c.Storage.Size),
		"TIMEOUT":       strconv.Itoa(int(c.Wait().Seconds())),
		"TASK_ID":       TaskID,
		"APPLIED":       Applied,
		"CONFIG_DIGEST": configDigest(c),
		"POD_DIGEST":    podDigest,
		"USERS_DIGEST":  UsersDigest,
	}, "client", "kubernetes", "wait", "volumes", "verify")
	asVerifier(&pod, c)
	logIn(&pod, c)
	return jobs.job(pod, c.Wait()+JobMargin, Installation(c).Reads()...)
}

func asVerifier(pod *corev1.PodSpec, c *spec.Cluster) {
	pod.ServiceAccountName, pod.AutomountServiceAccountToken = names.Verifier(c), new(true)
}

// VerifyAccess lets the verify Job read what explains a failure, and change nothing.
func VerifyAccess(c *spec.Cluster) []Object {
	name := names.Verifier(c)
	var pods []string
	for _, host := range names.Hosts(c) {
		pods = append(pods, host+"-0")
	}
	role := object(&c.Home, "rbac.authorization.k8s.io/v1", "Role", name)
	role.Content = from(tree{"rules": untyped(&rbacv1.Role{Rules: []rbacv1.PolicyRule{
		{APIGroups: []string{"clickhouse.altinity.com"}, Resources: []string{"clickhouseinstallations"}, Verbs: []string{"get"}, ResourceNames: []string{c.Name}},
		{APIGroups: []string{""}, Resources: []string{"pods", "events", "persistentvolumeclaims"}, Verbs: []string{"list"}},
		{APIGroups: []string{""}, Resources: []string{"pods/log"}, Verbs: []string{"get"}, ResourceNames: pods},
	}})["rules"]}, "name", "clusterName", "shards", "replicas")

	binding := object(&c.Home, "rbac.authorization.k8s.io/v1", "RoleBinding", name)
	binding.Content = from(tree{
		"roleRef":  tree{"apiGroup": rbacv1.GroupName, "kind": "Role", "name": name},
		"subjects": list{tree{"kind": "ServiceAccount", "name": name, "namespace": c.Namespace}},
	}, "name", "namespace")
	return []Object{object(&c.Home, "v1", "ServiceAccount", name), role, binding}
}
