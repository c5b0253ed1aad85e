package spec

import (
	"path"
	"regexp"
	"strings"
	"time"

	"github.com/pulumi/pulumi-go-provider/infer"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// Restore fills an empty cluster from a backup.
type Restore struct {
	URL       string   `pulumi:"url"`
	Backup    string   `pulumi:"backup,optional"`
	Databases []string `pulumi:"databases,optional"`
	TakeOver  bool     `pulumi:"takeOver,optional"`
}

// Annotate declares descriptions and defaults.
func (r *Restore) Annotate(a infer.Annotator) {
	a.Describe(r, "Restores a backup into an empty cluster that has as many shards as the backup. It runs only once.")
	a.Describe(&r.URL, "Where the backups are: the output `status.storage.backupUrl` of the cluster that took them. It must be in the same store as `objectStore`.")
	a.Describe(&r.Backup, backupChoice)
	a.SetDefault(&r.Backup, LatestBackup)
	a.Describe(&r.Databases, "The databases to restore. Default: all in the backup.")
	a.Describe(&r.TakeOver, "Set this if this cluster replaces the one that was backed up. "+
		"Without it, the restore holds back queue consumers, refreshable views and tables that reach outside the cluster, so that a copy does not interfere with the original. "+
		"You can set it later.")
}

// LatestBackup is the input that stands for the newest backup.
const LatestBackup = "latest"

const backupChoice = "Which backup to restore. " +
	"Give its name (`<timestamp>-<id>`), `latest`, or a time such as `2026-01-31T09:00:00Z` for the last backup that ended before then. " +
	"With `latest` or a time, the restore is refused if that backup is partial, or less than half the size of an earlier one."

// BackupTime reads the time that the input backup may be. It needs a zone, as the user's is not known.
func BackupTime(text string) (_ time.Time, isTime bool) {
	text = strings.Replace(strings.ToUpper(text), " ", "T", 1)
	text = strings.NewReplacer(" ", "", "+0000 UTC", "Z", "UTC", "Z").Replace(text)
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05Z0700"} {
		if at, err := time.Parse(layout, text); err == nil {
			return at, true
		}
	}
	return time.Time{}, false
}

var looksLikeADate = regexp.MustCompile(`^\d{4}-\d\d-\d\d`)

func checkedBackup(check *rule.Check, path rule.Path, text string) string {
	text = strings.TrimSpace(text)
	switch at, isTime := BackupTime(text); {
	case isTime:
		return at.UTC().Format(time.RFC3339)
	case strings.EqualFold(text, LatestBackup):
		return LatestBackup
	case looksLikeADate.MatchString(text):
		check.On(path).Refuse("%q is not a time with its zone, so it could mean several moments. Write it as 2026-01-31T09:00:00Z or 2026-01-31T10:00:00+01:00.", text)
	case !backupName.MatchString(text):
		check.On(path).Refuse("%q is not a backup's name. Write latest, a name such as 20260131020000-k3x9q2ab, or a time such as 2026-01-31T09:00:00Z.", text)
	}
	return text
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
	r.Backup = checkedBackup(check, "restore.backup", r.Backup)
	r.Databases = checkedDatabases(check, "restore.databases", r.Databases)
}
