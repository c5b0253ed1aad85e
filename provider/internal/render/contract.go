package render

import (
	"fmt"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// Ref is the cluster's output of that name.
func Ref(c *spec.Cluster, id string) From[string] { return from(c.Ref(id), spec.RefInputs...) }

// Connection is how to reach the cluster as its first user, from its inputs alone.
func Connection(c *spec.Cluster) From[spec.Connection] {
	connection := address(c)
	if accounts := c.Accounts(); len(accounts) > 0 {
		connection = ConnectionAs(c, accounts[0])
	}
	return from(connection.Value, append(connection.Reads, "admin.enabled")...)
}

// ConnectionAs is how to reach the cluster as one user.
func ConnectionAs(c *spec.Cluster, a *spec.Account) From[spec.Connection] {
	connection := address(c)
	connection.Value.User, connection.Value.Database = &a.Name, a.Database
	return from(connection.Value, slices.Concat(connection.Reads, a.Reads("database"))...)
}

func address(c *spec.Cluster) From[spec.Connection] {
	to, scheme := spec.Connection{Port: names.NativePort, HTTPPort: names.HTTPPort}, "http"
	if c.TLS != nil {
		to, scheme = spec.Connection{Port: names.SecureNativePort, HTTPPort: names.HTTPSPort, Secure: true}, "https"
	}
	to.Host, to.ClusterName, to.Database = names.ServiceHost(c), c.ClusterName, spec.DefaultDatabase
	to.NativeURL, to.HTTPURL = fmt.Sprintf("clickhouse://%s:%d", to.Host, to.Port), fmt.Sprintf("%s://%s:%d", scheme, to.Host, to.HTTPPort)
	return from(to, c.Via("name", "namespace", "clusterName", "clusterDomain", "service.name", "tls")...)
}

// Promise is the part of the status that the inputs decide.
func Promise(c *spec.Cluster) From[spec.ClusterStatus] {
	connection := Connection(c)
	return from(spec.ClusterStatus{
		Phase:        spec.Installing,
		ClickHouse:   connection.Value,
		Keeper:       keeperEndpoint(c),
		Storage:      storageStatus(c),
		Installation: spec.InstallationStatus{Name: c.Name, Namespace: c.Namespace},
	}, slices.Concat(connection.Reads, StoreInputs(c), authInputs,
		[]rule.Path{"keeper.enabled", "keeper.external.nodes", "backup.schedule", "objectStore.kmsKeyArn"})...)
}

func storageStatus(c *spec.Cluster) spec.StorageStatus {
	s := &c.Storage
	status := spec.StorageStatus{Mode: string(*s.Mode)}
	if len(Places(c)) == 0 {
		return status
	}
	status.Bucket, status.PolicyJSON = &c.ObjectStore.Bucket, new(Policy(c).Value)
	if s.InBucket() {
		status.DiskType, status.PolicyName, status.SelfDescribingBucket = new(string(*s.DiskType)), &s.PolicyName, new(s.SelfDescribing())
	}
	if c.Backup != nil {
		status.BackupSchedule, status.BackupURL = c.Backup.Schedule, new(c.BackupPlace().URL())
	}
	if UsesRole(c) {
		status.RoleARN, status.ServiceAccountName = new(RoleARN), &c.ObjectStore.Auth.Role().ServiceAccountName
	}
	return status
}

func keeperEndpoint(c *spec.Cluster) *spec.KeeperEndpoint {
	if managed := c.ManagedKeeper(); managed != nil {
		return &spec.KeeperEndpoint{Host: names.KeeperHost(managed), Port: spec.KeeperPort}
	}
	switch external := c.ExternalKeeper(); {
	case external == nil:
		return nil
	case len(external.Nodes) == 0: // unknown as yet
		return &spec.KeeperEndpoint{}
	default:
		return new(spec.KeeperEndpoint(external.Nodes[0]))
	}
}

func phaseOf(reported map[string]any, taskID string) spec.Phase {
	switch current := reported["taskID"] == taskID; {
	case current && reported["status"] == "Completed":
		return spec.Ready
	case current && reported["status"] == "Aborted":
		return spec.Failed
	}
	return spec.Installing
}

// Status adds what the operator reports about the revision taskID. It reports nothing about a cluster rendered to files.
func Status(status spec.ClusterStatus, reported map[string]any, taskID string, isPaused bool) spec.ClusterStatus {
	count := func(field string) *int {
		n, _, _ := unstructured.NestedNumberAsFloat64(reported, field)
		return new(int(n))
	}
	if endpoint, ok := reported["endpoint"].(string); ok {
		status.Installation.Endpoint = &endpoint
	}
	if reported["taskID"] != taskID {
		return status
	}
	status.Installation.HostsCount = count("hosts")
	status.Installation.HostsCompletedCount = count("hostsCompleted")
	if status.Phase = phaseOf(reported, taskID); status.Phase == spec.Ready {
		if status.Ready = !isPaused; isPaused {
			status.Phase = spec.Paused
		}
		// The operator clears its counters when it is done.
		status.Installation.HostsCompletedCount = count("hosts")
	}
	return status
}

// Contract is the ConfigMap that holds Promise, for readers outside Pulumi.
func Contract(c *spec.Cluster) Object {
	promise := Promise(c)
	connection := promise.Value.ClickHouse
	data := map[string]string{
		"name":        c.Name,
		"namespace":   c.Namespace,
		"host":        connection.Host,
		"nativePort":  strconv.Itoa(connection.Port),
		"httpPort":    strconv.Itoa(connection.HTTPPort),
		"secure":      strconv.FormatBool(connection.Secure),
		"nativeUrl":   connection.NativeURL,
		"httpUrl":     connection.HTTPURL,
		"clusterName": connection.ClusterName,
		"database":    connection.Database,
		"storageMode": promise.Value.Storage.Mode,
	}
	storage := promise.Value.Storage
	for key, value := range map[string]*string{
		"user": connection.User, "storageDiskType": storage.DiskType, "storagePolicyName": storage.PolicyName, "storageBucket": storage.Bucket,
		"storageBackupSchedule": storage.BackupSchedule, "storageBackupUrl": storage.BackupURL, "storageRoleArn": storage.RoleARN,
		"storageServiceAccountName": storage.ServiceAccountName, "storagePolicyJson": storage.PolicyJSON,
	} {
		if value != nil {
			data[key] = *value
		}
	}
	if storage.SelfDescribingBucket != nil {
		data["storageSelfDescribingBucket"] = strconv.FormatBool(*storage.SelfDescribingBucket)
	}
	if keeper := promise.Value.Keeper; keeper != nil {
		data["keeperHost"], data["keeperPort"] = keeper.Host, strconv.Itoa(keeper.Port)
	}
	o := object(&c.Home, "v1", "ConfigMap", names.Contract(c))
	o.Annotations = keysAnnotation(data, "admin.enabled", "keeper.enabled", "storage.mode")
	o.Content = from(tree{"data": data}, promise.Reads...)
	return o
}
