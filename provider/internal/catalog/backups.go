package catalog

import (
	"cmp"
	"context"
	"encoding/hex"
	"encoding/json"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/backupsql"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// Shelf is a URL in the bucket that holds backups, together with the host that reads them.
type Shelf struct {
	URL string
	// Keys are the access key id and the secret key. They are nil if the servers have configured credentials for the URL.
	Keys      []string
	KnowsHive bool
	Host      live.SQL
}

// Stored is a complete backup, as a listing shows it.
type Stored struct {
	// Base is the full backup that this one is incremental to. For a full backup, it equals Name.
	Name, Base             string
	EndedAt                int64
	IsPartial, HasManifest bool
}

// ClusterID identifies the cluster that took the backup.
func (s Stored) ClusterID() string { return s.Name[strings.Index(s.Name, "-")+1:] }

// Address is the arguments of s3() or S3() for a path on the shelf.
func (s Shelf) Address(path string) string { return live.Literal(s.URL+"/"+path) + s.keys() }

func (s Shelf) keys() (arguments string) {
	for _, key := range s.Keys {
		arguments += ", " + live.Literal(key)
	}
	return arguments
}

// Settings are those of a statement that reads the shelf. A prefix may hold name=value, which ClickHouse would take for a Hive partition.
func (s Shelf) Settings() map[string]string {
	settings := map[string]string{"max_threads": "16"}
	if s.KnowsHive {
		settings["use_hive_partitioning"] = "0"
	}
	return settings
}

// In each call of s3(), the keys go between the address and the format.
var s3Format = regexp.MustCompile(`\), '(?:One|RawBLOB|Native|JSONEachRow|LineAsString)'`)

func readShelf[T any](ctx context.Context, s Shelf, text string, backup Stored, pattern string) ([]T, error) {
	text = s3Format.ReplaceAllStringFunc(text, func(format string) string { return ")" + s.keys() + format[1:] })
	if text = "SELECT * FROM (" + text + "\n)"; s.KnowsHive {
		// The server would drop this from the settings of the request, as spec.OwnQuerySettings explains.
		text += " SETTINGS use_hive_partitioning = 0"
	}
	return live.Rows[T](ctx, s.Host, live.Query{
		Text: text, Settings: s.Settings(), IsLong: true, Params: map[string]string{"url": s.URL, "name": backup.Name, "base": backup.Base, "pattern": pattern},
	})
}

// List returns the complete backups, the oldest first.
func (s Shelf) List(ctx context.Context) ([]Stored, error) {
	return readShelf[Stored](ctx, s, backupsql.Text("backups.sql")+" ORDER BY name", Stored{}, "")
}

// Weigh returns the bytes of a backup's rows. Those that replicas share count once.
func (s Shelf) Weigh(ctx context.Context, backup Stored) (int64, error) {
	rows, err := readShelf[struct{ Total int64 }](ctx, s,
		"SELECT sum(bytes) AS total FROM (SELECT DISTINCT key, bytes FROM ("+backupsql.Text("pieces.sql")+") WHERE endsWith(file, '.bin'))", backup, "")
	if err != nil {
		return 0, err
	}
	return rows[0].Total, nil
}

// Backup is what one backup holds.
type Backup struct {
	Stored
	Shards int
	// Lacks has a line for each thing that makes it partial.
	Lacks []string
	// Hosts are those that it was taken from, in order.
	Hosts []*BackedUpHost
	// Outside has the engine of each database whose tables are on another server, such as a MySQL database.
	Outside map[string]string
}

// BackedUpHost is one host's share of a backup. Its numbers count from 1.
type BackedUpHost struct {
	Shard, Replica int
	// Tables also has the databases, with no Name, and the system tables under which a backup stores functions and access entities.
	Tables map[Table]*BackedUpTable
	// Access has the text of each file that defines users, roles and other access entities.
	Access []string
}

// BackedUpTable is a table on one such host.
type BackedUpTable struct {
	// Definition may hold a password.
	Definition string
	// Rows is -1 if the table has rows that were not counted.
	Rows int64
	// Saved is the file to which the backup Job saved the table's rows. It is empty if ClickHouse's own BACKUP holds them.
	Saved string
	// Digest is the same on hosts that have the same rows in the same files.
	Digest uint64
	// ExpiresAt is the first second in which a TTL deletes data from the table, or 0 for never. Version is the highest
	// metadata version among its parts.
	ExpiresAt, Version int64
}

var backedUpFile = regexp.MustCompile(`^(?:shards/(\d+)/replicas/(\d+)/)?(data|metadata)/([^/.]+)(?:/([^/.]+))?(?:\.sql|/(.*))$`)

// at returns the host and the table that a file belongs to, and its path inside the table's data. That is empty for a definition.
func (b *Backup) at(file string) (*BackedUpHost, Table, string) {
	match := backedUpFile.FindStringSubmatch(file)
	if match == nil {
		return &BackedUpHost{Tables: map[Table]*BackedUpTable{}}, Table{}, ""
	}
	// The errors can be ignored: the server escaped these names itself, and the numbers matched as digits.
	database, _ := url.PathUnescape(match[4])
	name, _ := url.PathUnescape(match[5])
	shard, _ := strconv.Atoi(cmp.Or(match[1], "1"))
	replica, _ := strconv.Atoi(cmp.Or(match[2], "1"))
	return b.host(shard, replica), Table{database, name}, match[6]
}

func (b *Backup) host(shard, replica int) *BackedUpHost {
	at, isThere := slices.BinarySearchFunc(b.Hosts, 0, func(h *BackedUpHost, _ int) int { return cmp.Or(h.Shard-shard, h.Replica-replica) })
	if !isThere {
		b.Hosts = slices.Insert(b.Hosts, at, &BackedUpHost{Shard: shard, Replica: replica, Tables: map[Table]*BackedUpTable{}})
	}
	return b.Hosts[at]
}

func (h *BackedUpHost) table(name Table) *BackedUpTable {
	if h.Tables[name] == nil {
		h.Tables[name] = &BackedUpTable{}
	}
	return h.Tables[name]
}

// Read takes a fixed number of queries, however many tables and parts there are.
func (s Shelf) Read(ctx context.Context, stored Stored) (*Backup, error) {
	b := &Backup{Stored: stored, Outside: map[string]string{}}
	for _, read := range []func(context.Context, *Backup) error{s.readMarks, s.readTexts, s.readCounts, s.readDigests} {
		if err := read(ctx, b); err != nil {
			return nil, err
		}
	}
	for _, h := range b.Hosts {
		maps.DeleteFunc(h.Tables, func(_ Table, t *BackedUpTable) bool { return t.Definition == "" })
	}
	return b, nil
}

func (s Shelf) readMarks(ctx context.Context, b *Backup) error {
	// Each name ends in a wildcard, because a pattern that matches no file is not an error, while a missing plain name is.
	var selects []string
	for _, file := range []string{".shard?", ".partia?", ".database?"} {
		selects = append(selects, "SELECT _file AS file, line FROM s3(concat({url:String}, '/', {name:String}, '/"+file+"'), 'LineAsString')")
	}
	lines, err := readShelf[struct{ File, Line string }](ctx, s, strings.Join(selects, " UNION ALL "), b.Stored, "")
	for _, each := range lines {
		var database struct{ Name, Engine string }
		switch {
		case each.File == ".shards":
			b.Shards, _ = strconv.Atoi(each.Line) // with 0, the restore is refused
		case each.File == ".partial":
			b.Lacks = append(b.Lacks, each.Line)
		case json.Unmarshal([]byte(each.Line), &database) == nil:
			b.Outside[database.Name] = database.Engine
		}
	}
	if b.IsPartial && b.Lacks == nil {
		b.Lacks = []string{"whatever a check would have found, as its Job ended before that"}
	}
	return err
}

func (s Shelf) readTexts(ctx context.Context, b *Backup) error {
	texts, err := readShelf[struct{ File, Text string }](ctx, s, backupsql.Text("texts.sql"), b.Stored,
		`^(shards/\d+/replicas/\d+/)?(metadata/|data/system/.*[.]txt$|data/.*/(ttl|metadata_version)[.]txt$)`)
	for _, each := range texts {
		switch h, name, inside := b.at(each.File); {
		case inside == "":
			h.table(name).Definition = each.Text
		case name.Database == "system":
			h.Access = append(h.Access, each.Text)
		case strings.HasSuffix(inside, "/ttl.txt"):
			t := h.table(name)
			t.ExpiresAt = earliest(t.ExpiresAt, expiryOf(each.Text))
		default:
			version, _ := strconv.ParseInt(strings.TrimSpace(each.Text), 10, 64) // a part with no version has 0
			h.table(name).Version = max(h.table(name).Version, version)
		}
	}
	return err
}

// earliest returns the earlier of two times, where 0 means never.
func earliest(a, b int64) int64 { return min(cmp.Or(a, b), cmp.Or(b, a)) }

// expiryOf returns the earliest time in a part's ttl.txt at which data is deleted. It ignores TTLs that only move or recompress rows.
func expiryOf(text string) (at int64) {
	type span struct{ Min int64 }
	var ttl struct {
		Table     span
		Columns   []span
		GroupBy   []span `json:"group_by"`
		RowsWhere []span `json:"rows_where"`
	}
	if _, content, _ := strings.Cut(text, "\n"); json.Unmarshal([]byte(content), &ttl) != nil {
		return 1 // what cannot be read may have expired
	}
	for _, each := range slices.Concat(ttl.Columns, ttl.GroupBy, ttl.RowsWhere, []span{ttl.Table}) {
		at = earliest(at, each.Min)
	}
	return at
}

// readCounts reads each table's row count from the manifest. If the backup has no manifest, it counts the
// rows as the backup Job would have.
func (s Shelf) readCounts(ctx context.Context, b *Backup) error {
	query := "count.sql"
	if b.HasManifest {
		query = "manifest.sql"
	}
	counts, err := readShelf[struct {
		Shard, Replica         int
		Database, Table, Saved string
		Rows                   int64
	}](ctx, s, backupsql.Text(query), b.Stored, "/count[.]txt$")
	for _, each := range counts {
		t := b.host(each.Shard, each.Replica).table(Table{each.Database, each.Table})
		t.Rows, t.Saved = each.Rows, each.Saved
	}
	return err
}

// readDigests sets each table's Digest, if the backup has several replicas of a shard. A backup stores identical files as one object, so
// equal object keys mean equal data.
func (s Shelf) readDigests(ctx context.Context, b *Backup) error {
	if len(b.Hosts) <= b.Shards {
		return nil
	}
	digests, err := readShelf[struct {
		Folder string
		Digest uint64
	}](ctx, s, `SELECT extract(file, '^(shards/[0-9]+/replicas/[0-9]+/data/[^/]+/[^/]+/)') AS folder, sum(cityHash64(key)) AS digest
		FROM (`+backupsql.Text("pieces.sql")+`) WHERE endsWith(file, '.bin') GROUP BY folder
		UNION ALL
		SELECT concat('rows/', _file) AS folder, sum(cityHash64(line)) FROM s3(concat({url:String}, '/', {name:String}, '/rows/*.native.zst'), 'LineAsString') GROUP BY folder`, b.Stored, "")
	ofFiles := map[string]uint64{}
	for _, each := range digests {
		h, name, _ := b.at(each.Folder)
		h.table(name).Digest, ofFiles[each.Folder] = each.Digest, each.Digest
	}
	for _, h := range b.Hosts {
		for _, t := range h.Tables {
			if t.Saved != "" {
				t.Digest = ofFiles[t.Saved]
			}
		}
	}
	return err
}

// LastBackup is what the backup's Job has recorded on a host.
type LastBackup struct {
	Name  string
	Lacks []string
}

// ReadLastBackup returns the zero value if the host has no record of a backup at that URL.
func ReadLastBackup(ctx context.Context, host live.SQL, url string) (LastBackup, error) {
	row, err := live.Row[struct{ Record string }](ctx, host, live.Query{
		Text: "SELECT max(comment) AS record FROM system.tables WHERE database = " + live.Literal(spec.OwnDatabase) + " AND name = 'last_backup'",
	})
	text, _ := hex.DecodeString(row.Record) // any other text is no record
	if lines := strings.Split(strings.TrimSpace(string(text)), "\n"); len(lines) >= 2 && lines[1] == url {
		return LastBackup{lines[0], lines[2:]}, err
	}
	return LastBackup{}, err
}

// FindLatestBackup lists the bucket. It returns the zero value if there is no backup, or if the host cannot tell in time.
func (s Shelf) FindLatestBackup(ctx context.Context) Stored {
	ctx, cancel := context.WithTimeout(ctx, contactLimit)
	defer cancel()
	if all, _ := s.List(ctx); len(all) > 0 {
		return all[len(all)-1]
	}
	return Stored{}
}
