package spec

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // the machine that runs Pulumi may have no time zones

	"github.com/pulumi/pulumi-go-provider/infer"
	"github.com/robfig/cron/v3"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// OwnDatabase holds what this package records in a cluster. It is in no backup.
const OwnDatabase = "pulumi_internal"

// SchemaDatabase holds the record of each ClickHouseSchema. It is in every backup.
const SchemaDatabase = "pulumi_schema"

// An update makes these on one host.
const (
	// WorkDatabase holds the rows and definitions of tables that are being made anew.
	WorkDatabase = "pulumi_work"
	// PassingDatabase holds rows on their way into a converted table.
	PassingDatabase = "pulumi_convert"
	// AsideDatabase holds rows that could not be proven to be elsewhere.
	AsideDatabase = "pulumi_aside"
)

// IsHostsOwn says whether a database is one of those.
func IsHostsOwn(database string) bool {
	return database == WorkDatabase || database == PassingDatabase || database == AsideDatabase
}

// IsOwnDatabase says whether this package has made a database.
func IsOwnDatabase(name string) bool {
	return IsHostsOwn(name) || name == OwnDatabase || name == SchemaDatabase
}

// NotUserDatabases are never backed up or restored.
var NotUserDatabases = []string{"system", "information_schema", "INFORMATION_SCHEMA", OwnDatabase, WorkDatabase, PassingDatabase, AsideDatabase}

// Backup is backups to the bucket, scheduled or on demand.
type Backup struct {
	Schedule   *string    `pulumi:"schedule,optional"`
	TimeZone   string     `pulumi:"timeZone,optional"`
	RunID      *string    `pulumi:"runId,optional"`
	FullEvery  Duration   `pulumi:"fullEvery,optional"`
	Drill      *Drill     `pulumi:"drill,optional" input:"known"`
	Bucket     string     `pulumi:"bucket,optional"`
	Region     string     `pulumi:"region,optional"`
	Prefix     string     `pulumi:"prefix,optional"`
	Databases  []string   `pulumi:"databases,optional"`
	Retention  *Retention `pulumi:"retention,optional"`
	PruneImage string     `pulumi:"pruneImage,optional"`
}

// Annotate declares descriptions and defaults.
func (b *Backup) Annotate(a infer.Annotator) {
	a.Describe(b, "Backups of every shard, kept as `<prefix>/<namespace>/<name>/<timestamp>-<id>`.")
	a.Describe(&b.Schedule, "When to take a backup, as a cron expression such as `0 2 * * *`.")
	a.Describe(&b.TimeZone, "The time zone of `schedule`, such as `Europe/Berlin`.")
	a.SetDefault(&b.TimeZone, "Etc/UTC")
	a.Describe(&b.RunID, "Any text. Change it to take a backup during that update, before its other changes are applied. "+
		"If the update first adds `backup` or ends a pause, the backup is taken last.")
	a.Describe(&b.FullEvery, "How often to take a full backup, such as `168h` or `7d`. "+
		"The backups in between are incremental: they hold only the files that the last full one lacks. Default: every backup is full.")
	a.Describe(&b.Drill, "When to run a drill: a Job that reads the latest backup from the bucket, and fails if a file is missing, a part is corrupt or a table lacks rows. "+
		"Default: never.")
	a.Describe(&b.Bucket, "A different bucket for backups. It must exist, and is reached with the endpoint and credentials of `objectStore`. "+
		"Default: `objectStore.bucket`.")
	a.Describe(&b.Region, "The region of the bucket for backups. Default: `objectStore.region`.")
	a.Describe(&b.Prefix, "The key prefix for backups, which are kept under `<prefix>/<namespace>/<name>`. "+
		"In the bucket that holds table data, it must not overlap `storage.prefix`.")
	a.SetDefault(&b.Prefix, "backups")
	a.Describe(&b.Databases, "The databases to back up. The migration history of each `ClickHouseSchema` is always included. Default: all except the system databases.")
	a.Describe(&b.Retention, "Which backups to keep. After each successful backup, those that neither `days` nor `keepLast` keeps are deleted. "+
		"A full backup stays as long as an incremental one needs it. Default: every finished backup is kept.")
	a.Describe(&b.PruneImage, "The AWS CLI image, with its tag. It deletes old backups. "+
		"With `deletionPolicy: Delete`, it also deletes the table data from the bucket in a destroy.")
	a.SetDefault(&b.PruneImage, awsCLIImage)
}

// Drill says when the latest backup is checked.
type Drill struct {
	Schedule *string `pulumi:"schedule,optional"`
	RunID    *string `pulumi:"runId,optional"`
}

// Annotate declares descriptions.
func (d *Drill) Annotate(a infer.Annotator) {
	a.Describe(d, "A Job that reads the latest backup from the bucket, and fails if a file is missing, a part is corrupt or a table lacks rows. "+
		"It does not use the servers.")
	a.Describe(&d.Schedule, "When to run the drill, as a cron expression in `backup.timeZone`.")
	a.Describe(&d.RunID, "Any text. Change it to run the drill at the end of that update. If the drill fails, the update fails.")
}

// Retention says which complete backups are kept.
type Retention struct {
	Days     *int `pulumi:"days,optional"`
	KeepLast int  `pulumi:"keepLast,optional"`
}

// Annotate declares descriptions and defaults.
func (r *Retention) Annotate(a infer.Annotator) {
	a.Describe(r, "A backup is kept as long as `days` or `keepLast` keeps it. A full backup stays as long as an incremental one needs it.")
	a.Describe(&r.Days, "Keeps every backup for this many days.")
	a.Describe(&r.KeepLast, "Keeps this many of the latest backups, however old they are. "+
		"It also keeps this many of the latest that are not partial, so partial backups never displace whole ones.")
	a.SetDefault(&r.KeepLast, 3)
}

// BackupPlace is where the cluster's backups are kept.
func (c *Cluster) BackupPlace() Place {
	s, b := c.ObjectStore, c.Backup
	return s.place(cmp.Or(b.Region, s.Region), cmp.Or(b.Bucket, s.Bucket), b.Prefix+"/"+c.Namespace+"/"+c.Name)
}

// KeepsBackupsPrivate says whether the servers can keep their login for backups to some users. A role they use for every address
// that has no entry. Before 24.8, an entry that names users fails backups ON CLUSTER or with a base (ClickHouse#62175, ClickHouse#65481).
func (c *Cluster) KeepsBackupsPrivate() bool {
	return !c.UsesRole() && !c.Version.Series().Before(Series{24, 8})
}

var databaseName = regexp.MustCompile(`^\w[\w-]{0,199}$`)

func (c *Cluster) checkBackup(check *rule.Check) {
	b := c.Backup
	if b == nil || c.ObjectStore == nil {
		return
	}
	c.requireKeeperFor(check, "backup")
	b.checkTimes(check)
	if check.Given.Has("backup.bucket") {
		b.Bucket = c.ObjectStore.checkedBucket(check, "backup.bucket", b.Bucket)
	}
	if check.Given.Has("backup.region") {
		checkRegion(check, "backup.region", b.Region, c.ObjectStore.Endpoint)
	}
	b.Prefix = checkedPrefix(check, "backup.prefix", b.Prefix)
	if c.Storage.InBucket() && c.BackupPlace().Bucket == c.ObjectStore.Bucket && overlap(b.Prefix, c.Storage.Prefix) {
		check.On("backup.prefix", "storage.prefix", "backup.bucket", "objectStore.bucket").Refuse(
			"%q overlaps storage.prefix %q, so pruning could reach table data. Use a prefix beside it.", b.Prefix, c.Storage.Prefix)
	}
	b.Databases = checkedDatabases(check, "backup.databases", b.Databases)
	if b.Retention != nil {
		checkAtLeast(check, "backup.retention.keepLast", b.Retention.KeepLast, 1)
		if b.Retention.Days != nil {
			checkAtLeast(check, "backup.retention.days", *b.Retention.Days, 1)
		}
	}
	taggedImage.check(check.On("backup.pruneImage"), b.PruneImage)
}

func (b *Backup) checkTimes(check *rule.Check) {
	b.Schedule, b.RunID = checkedRuns(check, "backup", b.Schedule, b.RunID)
	if b.Drill != nil {
		b.Drill.Schedule, b.Drill.RunID = checkedRuns(check, "backup.drill", b.Drill.Schedule, b.Drill.RunID)
	}
	if check.Given.Has("backup.fullEvery") && b.FullEvery.inHours().Or(0) < time.Hour {
		check.On("backup.fullEvery").Refuse("%q is not a duration of an hour or more. Write hours, days or weeks, as in 36h, 7d or 2w.", b.FullEvery)
	}
	b.FullEvery = b.FullEvery.inHours()
	if _, err := time.LoadLocation(b.TimeZone); err != nil || b.TimeZone == "" || strings.EqualFold(b.TimeZone, "Local") {
		check.On("backup.timeZone").Refuse("%q is not a time zone. Write it as Europe/Berlin.", b.TimeZone)
	}
}

// checkedRuns returns the schedule and the runId of a block that has both.
func checkedRuns(check *rule.Check, block rule.Path, schedule, runID *string) (*string, *string) {
	// A runId or schedule that is still unknown will have a value. Make it non-nil, so that a preview shows its children.
	if runID == nil && check.Given.Has(block.Key("runId")) {
		runID = new("")
	}
	if schedule == nil && check.Given.Has(block.Key("schedule")) {
		schedule = new("")
	}
	if schedule == nil && runID == nil {
		check.OnKey(block).Refuse(`has neither schedule nor runId, so it never runs. Add one, such as schedule: "0 2 * * *".`)
	}
	if schedule != nil {
		schedule = new(strings.Join(strings.Fields(*schedule), " "))
		// The parser also takes a time zone, which Kubernetes does not.
		if strings.Contains(*schedule, "TZ") || !isCron(*schedule) {
			check.On(block.Key("schedule")).Refuse(`%q is not a cron line that ever comes due. Write five fields, as in "0 2 * * *", `+
				"and put a time zone in timeZone.", *schedule)
		}
	}
	return schedule, runID
}

func isCron(line string) bool {
	schedule, err := cron.ParseStandard(line)
	return err == nil && !schedule.Next(time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)).IsZero()
}

func (c *Cluster) requireKeeperFor(check *rule.Check, what rule.Public) {
	if c.Hosts() > 1 && !c.HasKeeper() {
		check.On("keeper.enabled", "shards", "replicas").Refuse("%s needs a Keeper to reach every host, or it would hold one host's data. Remove this.", what)
	}
}

func checkedDatabases(check *rule.Check, path rule.Path, names []string) []string {
	if check.Given.Has(path) && len(names) == 0 {
		check.On(path).Refuse("is empty, which could mean none or all. Name a database, or leave it out for all.")
	}
	for i, name := range names {
		if !databaseName.MatchString(name) || slices.Contains(NotUserDatabases, name) {
			check.On(path.Index(i)).Refuse("%q is not one of your databases. Give each its own entry, of letters, digits, underscores and dashes.", name)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// LongestGap is the longest time between two runs of a cron line.
func LongestGap(line string) (gap time.Duration) {
	schedule, err := cron.ParseStandard(line)
	if err != nil {
		return 0 // unknown as yet
	}
	// Start on a fixed Monday, so that the result depends on the inputs alone. A schedule that reaches the limit on runs repeats within a week.
	run := schedule.Next(time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC))
	for n := 0; n < 20_000 && !run.IsZero() && run.Year() < 2029; n++ {
		next := schedule.Next(run)
		gap, run = max(gap, next.Sub(run)), next
	}
	return gap
}

const awsCLIImage = "amazon/aws-cli:2.36.47"

// AWSCLIImage is the image of the Jobs that delete from the bucket.
func (c *Cluster) AWSCLIImage() string {
	if c.Backup == nil {
		return awsCLIImage
	}
	return c.Backup.PruneImage
}
