package contract

import (
	"slices"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// PlannedStatus is the part of the status that the inputs decide. policyJSON and roleARN count only if the cluster has them.
func PlannedStatus(c *spec.Cluster, policyJSON, roleARN string) rule.Derived[ClusterStatus] {
	connection := ConnectionOf(c)
	return rule.Derive(ClusterStatus{
		Phase:        Installing,
		ClickHouse:   connection.Value,
		Keeper:       keeperEndpoint(c),
		Storage:      storageStatus(c, policyJSON, roleARN),
		Installation: InstallationStatus{Name: c.Name, Namespace: c.Namespace},
	}, slices.Concat(connection.Reads, c.StoreInputs(), spec.StoreAuthInputs,
		[]rule.Path{"keeper.enabled", "keeper.external.nodes", "backup.schedule", "objectStore.kmsKeyArn"})...)
}

func storageStatus(c *spec.Cluster, policyJSON, roleARN string) StorageStatus {
	s := &c.Storage
	status := StorageStatus{Mode: string(*s.Mode)}
	if len(c.Places()) == 0 {
		return status
	}
	status.Bucket, status.PolicyJSON = &c.ObjectStore.Bucket, &policyJSON
	if s.InBucket() {
		status.DiskType, status.PolicyName, status.SelfDescribingBucket = new(string(*s.DiskType)), &s.PolicyName, new(s.SelfDescribing())
	}
	if c.Backup != nil {
		status.BackupSchedule, status.BackupURL = c.Backup.Schedule, new(c.BackupPlace().URL())
	}
	if c.UsesRole() {
		status.RoleARN, status.ServiceAccountName = &roleARN, &c.ObjectStore.Auth.Role().ServiceAccountName
	}
	return status
}

func keeperEndpoint(c *spec.Cluster) *KeeperEndpoint {
	if managed := c.ManagedKeeper(); managed != nil {
		return &KeeperEndpoint{Host: names.KeeperHost(managed), Port: spec.KeeperPort}
	}
	switch external := c.ExternalKeeper(); {
	case external == nil:
		return nil
	case len(external.Nodes) == 0: // unknown as yet
		return &KeeperEndpoint{}
	default:
		return new(KeeperEndpoint(external.Nodes[0]))
	}
}
