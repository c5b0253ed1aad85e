package contract

import (
	"github.com/pulumi/pulumi-go-provider/infer"
)

// Phase sums up the state of a resource.
type Phase string

// The phases.
const (
	Installing Phase = "Installing"
	Ready      Phase = "Ready"
	Failed     Phase = "Failed"
	Paused     Phase = "Paused"
)

// Values lists the enum for the schema.
func (Phase) Values() []infer.EnumValue[Phase] {
	return []infer.EnumValue[Phase]{
		{Name: "Installing", Value: Installing, Description: "A change is under way."},
		{Name: "Ready", Value: Ready, Description: "The last change is complete."},
		{Name: "Failed", Value: Failed, Description: "The last change failed."},
		{Name: "Paused", Value: Paused, Description: "The pods are stopped on purpose."},
	}
}

// OperatorStatus is the state of the operator's Helm release.
type OperatorStatus struct {
	Ready   bool   `pulumi:"ready"`
	Failed  bool   `pulumi:"failed"`
	Phase   Phase  `pulumi:"phase"`
	Version string `pulumi:"version"`
}

// Annotate declares descriptions.
func (s *OperatorStatus) Annotate(a infer.Annotator) {
	a.Describe(s, "The state of the operator's Helm release.")
	a.Describe(&s.Ready, "Whether the release is deployed.")
	a.Describe(&s.Failed, "Whether the last install or upgrade failed.")
	a.Describe(&s.Phase, "`Installing`, `Ready` or `Failed`.")
	a.Describe(&s.Version, "The version of the installed chart.")
}

// KeeperStatus is the state of a Keeper on its own.
type KeeperStatus struct {
	Ready bool  `pulumi:"ready"`
	Phase Phase `pulumi:"phase"`
}

// Annotate declares descriptions.
func (s *KeeperStatus) Annotate(a infer.Annotator) {
	a.Describe(s, "The state of a Keeper, as of the last `pulumi up`.")
	a.Describe(&s.Ready, "Whether the operator has finished reconciling the latest change.")
	a.Describe(&s.Phase, "The state in one word.")
}

// ClusterStatus is the contract that a cluster offers to the programs that use it.
type ClusterStatus struct {
	Ready        bool               `pulumi:"ready"`
	Phase        Phase              `pulumi:"phase"`
	ClickHouse   Connection         `pulumi:"clickhouse"`
	Keeper       *KeeperEndpoint    `pulumi:"keeper,optional"`
	Storage      StorageStatus      `pulumi:"storage"`
	Installation InstallationStatus `pulumi:"installation"`
	Hosts        []HostStatus       `pulumi:"hosts"`
	Backup       *BackupStatus      `pulumi:"backup,optional"`
	Warnings     []string           `pulumi:"warnings"`
}

// Annotate declares descriptions.
func (s *ClusterStatus) Annotate(a infer.Annotator) {
	a.Describe(s, "The state of a cluster, as of the last `pulumi up`.")
	a.Describe(&s.Ready, "Whether the operator has finished reconciling the latest change, and the cluster is not paused.")
	a.Describe(&s.Phase, "The state in one word.")
	a.Describe(&s.ClickHouse, "How to connect.")
	a.Describe(&s.Keeper, "Where Keeper is, if the cluster has one.")
	a.Describe(&s.Storage, "Where the data lives.")
	a.Describe(&s.Installation, "The ClickHouseInstallation in Kubernetes.")
	a.Describe(&s.Hosts, "The state of each host, ordered by shard.")
	a.Describe(&s.Backup, "The last backup that finished. It is absent until there is one, and while the cluster is paused.")
	a.Describe(&s.Warnings, "Problems that the last update found, but that did not fail it. Each includes its remedy.")
}

// HostStatus is how one server is doing.
type HostStatus struct {
	Name            string `pulumi:"name"`
	Ready           bool   `pulumi:"ready"`
	Version         string `pulumi:"version"`
	LagSeconds      int    `pulumi:"lagSeconds"`
	DiskUsedPercent int    `pulumi:"diskUsedPercent"`
}

// Annotate declares descriptions.
func (h *HostStatus) Annotate(a infer.Annotator) {
	a.Describe(h, "One server, as the last `pulumi up` found it.")
	a.Describe(&h.Name, "The name of the host's StatefulSet and of its own Service.")
	a.Describe(&h.Ready, "Whether the host answers queries, and is an endpoint of the cluster's Service.")
	a.Describe(&h.Version, "The version of ClickHouse that it runs. Empty while the cluster is paused.")
	a.Describe(&h.LagSeconds, "The replication lag of the host's most delayed table, in seconds.")
	a.Describe(&h.DiskUsedPercent, "How full the host's volume is, from 0 to 100.")
}

// BackupStatus is the last complete backup.
type BackupStatus struct {
	Name          string   `pulumi:"name"`
	Time          string   `pulumi:"time"`
	Partial       bool     `pulumi:"partial"`
	Lacks         []string `pulumi:"lacks"`
	LastDrillTime *string  `pulumi:"lastDrillTime,optional"`
}

// Annotate declares descriptions.
func (b *BackupStatus) Annotate(a infer.Annotator) {
	a.Describe(b, "The last backup that finished, as of the last `pulumi up`.")
	a.Describe(&b.Name, "The backup's name, which you can pass as the `backup` of a restore.")
	a.Describe(&b.Time, "When it began, such as `2026-01-31T02:00:00Z`.")
	a.Describe(&b.Partial, "Whether the backup lacks something that the cluster held. `lacks` says what.")
	a.Describe(&b.Lacks, "What a partial backup lacks, one entry for each item.")
	a.Describe(&b.LastDrillTime, "When a drill last passed. It is absent until one has.")
}

// KeeperEndpoint is an address of Keeper.
type KeeperEndpoint struct {
	Host string `pulumi:"host"`
	Port int    `pulumi:"port"`
}

// Annotate declares descriptions.
func (k *KeeperEndpoint) Annotate(a infer.Annotator) {
	a.Describe(k, "An address of Keeper.")
	a.Describe(&k.Host, "Its DNS name.")
	a.Describe(&k.Port, "Its client port.")
}

// StorageStatus is where a cluster's data lives.
type StorageStatus struct {
	Mode                 string  `pulumi:"mode"`
	DiskType             *string `pulumi:"diskType,optional"`
	PolicyName           *string `pulumi:"policyName,optional"`
	Bucket               *string `pulumi:"bucket,optional"`
	SelfDescribingBucket *bool   `pulumi:"selfDescribingBucket,optional"`
	BackupSchedule       *string `pulumi:"backupSchedule,optional"`
	BackupURL            *string `pulumi:"backupUrl,optional"`
	RoleARN              *string `pulumi:"roleArn,optional"`
	ServiceAccountName   *string `pulumi:"serviceAccountName,optional"`
	PolicyJSON           *string `pulumi:"policyJson,optional"`
}

// Annotate declares descriptions.
func (s *StorageStatus) Annotate(a infer.Annotator) {
	a.Describe(s, "Where a cluster's data lives. A cluster that uses no bucket has only `mode`.")
	a.Describe(&s.Mode, "The storage mode.")
	a.Describe(&s.DiskType, "The type of the disk in the bucket.")
	a.Describe(&s.PolicyName, "The storage policy that uses the bucket.")
	a.Describe(&s.Bucket, "The bucket.")
	a.Describe(&s.SelfDescribingBucket, "Whether the tables can be recovered from the bucket alone, without the PVCs. That is so with `s3_plain_rewritable`.")
	a.Describe(&s.BackupSchedule, "When backups run.")
	a.Describe(&s.BackupURL, "The URL under which backups are kept. Pass it as the `url` of a restore.")
	a.Describe(&s.RoleARN, "The IAM role that the servers assume.")
	a.Describe(&s.ServiceAccountName, "The ServiceAccount that may assume the role.")
	a.Describe(&s.PolicyJSON, "The IAM policy that the servers need.")
}

// InstallationStatus is what the operator reports.
type InstallationStatus struct {
	Name                string  `pulumi:"name"`
	Namespace           string  `pulumi:"namespace"`
	Endpoint            *string `pulumi:"endpoint,optional"`
	HostsCount          *int    `pulumi:"hostsCount,optional"`
	HostsCompletedCount *int    `pulumi:"hostsCompletedCount,optional"`
}

// Annotate declares descriptions.
func (s *InstallationStatus) Annotate(a infer.Annotator) {
	a.Describe(s, "A ClickHouseInstallation, and what the operator reports about it.")
	a.Describe(&s.Name, "Its name.")
	a.Describe(&s.Namespace, "Its namespace.")
	a.Describe(&s.Endpoint, "The Service, as the operator reports it.")
	a.Describe(&s.HostsCount, "The number of hosts.")
	a.Describe(&s.HostsCompletedCount, "The number of hosts that have the latest change.")
}
