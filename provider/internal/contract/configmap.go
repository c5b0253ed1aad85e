package contract

import "strconv"

// ConfigMapData is the status for readers outside Pulumi.
func ConfigMapData(status ClusterStatus) map[string]string {
	connection := status.ClickHouse
	data := map[string]string{
		"name":        status.Installation.Name,
		"namespace":   status.Installation.Namespace,
		"host":        connection.Host,
		"nativePort":  strconv.Itoa(connection.Port),
		"httpPort":    strconv.Itoa(connection.HTTPPort),
		"secure":      strconv.FormatBool(connection.Secure),
		"nativeUrl":   connection.NativeURL,
		"httpUrl":     connection.HTTPURL,
		"clusterName": connection.ClusterName,
		"database":    connection.Database,
		"storageMode": status.Storage.Mode,
	}
	storage := status.Storage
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
	if keeper := status.Keeper; keeper != nil {
		data["keeperHost"], data["keeperPort"] = keeper.Host, strconv.Itoa(keeper.Port)
	}
	return data
}
