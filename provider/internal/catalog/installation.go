package catalog

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/server"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// Installation is a ClickHouseInstallation or a ClickHouseKeeperInstallation.
type Installation struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              InstallationSpec
	Status            struct {
		Status, TaskID, Endpoint         string
		TaskIDsStarted, TaskIDsCompleted []string
		Errors, Pods                     []string
		Hosts, HostsCompleted            int
	}
}

// InstallationSpec is as much of an installation's spec as the plugin reads.
type InstallationSpec struct {
	TaskID string
	Stop   Switch
	// Templating has the mark of server.ForceReconcile.
	Templating struct{ ChiSelector map[string]string }
	Defaults   struct {
		Templates         templateChoice
		StorageManagement struct{ Provisioner string }
	}
	Configuration struct {
		Clusters []struct {
			Secure Switch
			Layout struct {
				ShardsCount, ReplicasCount int
				Replicas                   []struct{ Templates templateChoice }
			}
		}
		Settings, Files, Users, Profiles map[string]any
		Zookeeper                        struct {
			Nodes []spec.KeeperNode
			Root  string
			// Keeper refers to a Keeper by name. Only a hand-written installation uses it.
			Keeper struct{ Name, Namespace string }
		}
	}
	Templates struct {
		PodTemplates []struct {
			Name string
			corev1.PodTemplateSpec
		}
		VolumeClaimTemplates []struct {
			Spec corev1.PersistentVolumeClaimSpec
		}
	}
}

type templateChoice struct{ PodTemplate string }

// Switch is a yes or a no, in any of the operator's spellings.
type Switch bool

// UnmarshalJSON implements json.Unmarshaler.
func (s *Switch) UnmarshalJSON(text []byte) error {
	*s = Switch(slices.Contains([]string{"1", "true", "yes", "on", "enable", "enabled"}, strings.ToLower(strings.Trim(string(text), `"`))))
	return nil
}

// FindInstallation returns nil if there is none.
func FindInstallation(ctx context.Context, k *live.Kube, kind live.Kind, name string) (*Installation, error) {
	return live.Find[Installation](ctx, k, kind, name)
}

// AwaitsUndoing says whether the operator has yet to complete the reconcile that undoes a hand edit. That reconcile has the taskID of the one
// before it, so the installation's status cannot tell. The operator's own copy of the spec that it last completed can.
func (i *Installation) AwaitsUndoing(ctx context.Context, k *live.Kube) (bool, error) {
	mark := i.Spec.Templating.ChiSelector[server.RepairKey]
	if mark == "" {
		return false, nil
	}
	stored, err := live.Find[corev1.ConfigMap](ctx, k, live.ConfigMaps, names.Cluster{Name: i.Name}.OperatorsRecord())
	if stored == nil {
		return false, err
	}
	completed := stored.Data["status-normalizedCompleted"]
	return completed != "" && !strings.Contains(completed, mark), nil
}

// Progress is how far the operator is with one revision.
type Progress int

// The operator's status is stale until it carries the revision's taskID.
const (
	// Superseded means that the installation has a later revision.
	Superseded Progress = iota
	Unseen
	AtWork
	Aborted
	// Skipped means that the operator reports the revision as complete, but never worked on it. That happens to a revision of Keeper that
	// arrives during an earlier reconcile.
	Skipped
	Completed
)

// Progress says how far the operator is with the revision taskID.
func (i *Installation) Progress(taskID string, isKeeper bool) Progress {
	status := &i.Status
	switch {
	case i.Spec.TaskID != "" && i.Spec.TaskID != taskID:
		return Superseded
	case status.TaskID != taskID:
		return Unseen
	case status.Status == "Completed" && isKeeper && !slices.Contains(status.TaskIDsStarted, taskID):
		return Skipped
	case status.Status == "Completed":
		return Completed
	// The operator tries an aborted Keeper again at once, so only the list of ended tasks shows the abort.
	case status.Status == "Aborted", isKeeper && slices.Contains(status.TaskIDsCompleted, taskID):
		return Aborted
	}
	return AtWork
}

// IsBusy says whether the operator has begun a task that it has neither completed nor aborted.
func (i *Installation) IsBusy() bool {
	return i.Status.Status == "InProgress" && !slices.Contains(i.Status.TaskIDsCompleted, i.Status.TaskID)
}

// AbortReason is the operator's latest error.
func (i *Installation) AbortReason() string {
	if len(i.Status.Errors) == 0 {
		return "it gives no reason"
	}
	return i.Status.Errors[0]
}

// Hosts lists the hosts that the operator has on record.
func (i *Installation) Hosts() (hosts []string) {
	for _, pod := range i.Status.Pods {
		hosts = append(hosts, strings.TrimSuffix(pod, "-0"))
	}
	return hosts
}

var ownerMark = regexp.MustCompile(`<log_comment>owner=(\S+) `)

// UserOwners maps the name of each ClickHouseUser to its resource, as project/stack/name.
func (i *Installation) UserOwners() map[string]string {
	owners := map[string]string{}
	for name, content := range i.Spec.Configuration.Files {
		text, _ := content.(string)
		user, isUser := strings.CutPrefix(name, spec.UsersFolder+"pulumi-user-")
		if match := ownerMark.FindStringSubmatch(text); isUser && match != nil {
			owners[strings.TrimSuffix(user, ".xml")] = match[1]
		}
	}
	return owners
}

// UserFile is the file of a ClickHouseUser.
func (i *Installation) UserFile(user string) string {
	text, _ := i.Spec.Configuration.Files[names.UserFile(user)].(string)
	return text
}

// Managers lists the field managers under which Pulumi's Kubernetes providers have set the taskID. Each Pulumi resource has its own manager
// name. The entries' times cannot show which is newest, because a manager that has changed nothing has no time.
func Managers(fields []metav1.ManagedFieldsEntry) (managers []string) {
	for _, entry := range fields {
		isOurs := strings.HasPrefix(entry.Manager, "pulumi-kubernetes") && entry.Subresource == ""
		if isOurs && entry.FieldsV1 != nil && strings.Contains(entry.FieldsV1.String(), `"f:taskID"`) {
			managers = append(managers, entry.Manager)
		}
	}
	return slices.Sorted(slices.Values(managers))
}

// RequiresTLS says whether the servers have no plain port.
func (s *InstallationSpec) RequiresTLS() bool {
	return len(s.Configuration.Clusters) > 0 && bool(s.Configuration.Clusters[0].Secure)
}

// HasOwnLogin says whether the servers have the user that the plugin logs in as. An installation that is being adopted does not.
func (s *InstallationSpec) HasOwnLogin() bool { return slices.Contains(s.Users(), spec.JobsUser) }

// DefinesEngines says whether the servers have spec.EnginesRole.
func (s *InstallationSpec) DefinesEngines() bool {
	return s.Configuration.Files[server.EnginesFile] != nil
}

// GrantsEngines says whether a user of the servers needs a right to each table engine.
func (s *InstallationSpec) GrantsEngines() bool {
	return s.Configuration.Settings[spec.RequireEngineGrants] != nil
}

// KeepsUsersInKeeper says whether the users made by SQL are stored in Keeper.
func (s *InstallationSpec) KeepsUsersInKeeper() bool {
	return s.Configuration.Files[server.UserDirectoriesFile] != nil
}

// FetchesOverTLS says whether the replicas fetch parts from each other over TLS.
func (s *InstallationSpec) FetchesOverTLS() bool {
	text, _ := s.Configuration.Files[server.TLSFile].(string)
	return strings.Contains(text, "<interserver_https_port>")
}

// KeeperHosts lists the names by which the servers reach Keeper.
func (s *InstallationSpec) KeeperHosts() (hosts []string) {
	section := s.Configuration.Zookeeper
	for _, node := range section.Nodes {
		hosts = append(hosts, node.Host)
	}
	if section.Keeper.Name != "" {
		hosts = append(hosts, strings.TrimSuffix("keeper-"+section.Keeper.Name+"."+section.Keeper.Namespace, "."))
	}
	return hosts
}

// Counts returns the numbers of shards and replicas. They are 0 for a layout that lists its shards, as only a hand-written one does.
func (s *InstallationSpec) Counts() (shards, replicas int) {
	if len(s.Configuration.Clusters) == 0 {
		return 0, 0
	}
	layout := s.Configuration.Clusters[0].Layout
	return layout.ShardsCount, layout.ReplicasCount
}

// Template returns the pod template of the hosts that have this replica index.
func (s *InstallationSpec) Template(replica int) corev1.PodTemplateSpec {
	name := s.Defaults.Templates.PodTemplate
	if clusters := s.Configuration.Clusters; len(clusters) > 0 && replica < len(clusters[0].Layout.Replicas) {
		name = cmp.Or(clusters[0].Layout.Replicas[replica].Templates.PodTemplate, name)
	}
	for _, template := range s.Templates.PodTemplates {
		if template.Name == name {
			return template.PodTemplateSpec
		}
	}
	return corev1.PodTemplateSpec{}
}

// Claim returns the PVC template of the data volumes, which is the first template.
func (s *InstallationSpec) Claim() corev1.PersistentVolumeClaimSpec {
	if len(s.Templates.VolumeClaimTemplates) == 0 {
		return corev1.PersistentVolumeClaimSpec{}
	}
	return s.Templates.VolumeClaimTemplates[0].Spec
}

// Users lists the users that the installation declares itself.
func (s *InstallationSpec) Users() []string {
	users := map[string]bool{}
	for path := range s.Configuration.Users {
		user, _, _ := strings.Cut(path, "/")
		users[user] = true
	}
	return slices.Sorted(maps.Keys(users))
}
