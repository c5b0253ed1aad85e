package spec

import (
	"path"
	"regexp"

	"github.com/pulumi/pulumi-go-provider/infer"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// Restore fills an empty cluster from a backup.
type Restore struct {
	URL       string   `pulumi:"url"`
	Backup    string   `pulumi:"backup,optional"`
	Databases []string `pulumi:"databases,optional"`
}

// Annotate declares descriptions and defaults.
func (r *Restore) Annotate(a infer.Annotator) {
	a.Describe(r, "Fills an empty cluster, once, from a backup of as many shards.")
	a.Describe(&r.URL, "The `status.storage.backupUrl` of the cluster that was backed up, in the same store.")
	a.Describe(&r.Backup, "A backup's name, `<timestamp>-<id>`, or `latest` for the last complete one.")
	a.SetDefault(&r.Backup, "latest")
	a.Describe(&r.Databases, "The databases to restore. Default: all in the backup.")
}

// RestorePlace is where the backups to restore from are kept.
func (c *Cluster) RestorePlace() Place {
	place, _ := c.ObjectStore.placeAt(c.Restore.URL)
	return place
}

var backupName = regexp.MustCompile(`^\d{14}-[a-z0-9]+$`)

func (c *Cluster) checkRestore(check *rule.Check) {
	r := c.Restore
	if r == nil || c.ObjectStore == nil {
		return
	}
	c.requireKeeperFor(check, "restore")
	switch place, ok := c.ObjectStore.placeAt(r.URL); {
	case !ok:
		// The value stays out of the message, as an address may hold a login.
		check.On("restore.url", "objectStore.endpoint").Refuse("is not a place in this objectStore. Copy status.storage.backupUrl, or write s3://<bucket>/<prefix>.")
	case backupName.MatchString(path.Base(place.Prefix)):
		check.On("restore.url").Refuse("ends in the name of one backup. Move that to restore.backup.")
	default:
		c.ObjectStore.checkFitsHost(check, "restore.url", place.Bucket)
	}
	if r.Backup != "latest" && !backupName.MatchString(r.Backup) {
		check.On("restore.backup").Refuse("%q is not a backup's name. Write latest, or a name such as 20260131020000-k3x9q2ab.", r.Backup)
	}
	r.Databases = checkedDatabases(check, "restore.databases", r.Databases)
}
