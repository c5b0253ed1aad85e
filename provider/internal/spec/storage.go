package spec

import (
	"path"
	"slices"
	"strings"

	"github.com/pulumi/pulumi-go-provider/infer"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// Storage is the volume of each host, and where table data lives.
type Storage struct {
	Size             Quantity     `pulumi:"size"`
	StorageClassName *string      `pulumi:"storageClassName,optional"`
	ClaimName        string       `pulumi:"claimName,optional"`
	Mode             *StorageMode `pulumi:"mode,optional" input:"known"`
	Prefix           string       `pulumi:"prefix,optional"`
	DiskType         *DiskType    `pulumi:"diskType,optional"`
	PolicyName       string       `pulumi:"policyName,optional"`
	Cache            *Cache       `pulumi:"cache,optional"`
	MoveFactor       float64      `pulumi:"moveFactor,optional"`
}

// Annotate declares descriptions and defaults.
func (s *Storage) Annotate(a infer.Annotator) {
	a.Describe(s, "The PVC of each host, and whether table data lives on it or in a bucket.")
	a.Describe(&s.Size, "The size of each host's PVC, such as `100Gi`. You can increase it in place if the StorageClass allows volume expansion.")
	a.Describe(&s.StorageClassName, "The name of an existing StorageClass. An empty string binds to PersistentVolumes that have no class. "+
		"Default: the Kubernetes cluster's default class.")
	a.Describe(&s.ClaimName, "The name of the volume claim template, which is the first part of each PVC's name.")
	a.SetDefault(&s.ClaimName, "data")
	a.Describe(&s.Mode, "Where table data lives. `s3` and `tiered` need `objectStore` and `cache`.")
	a.SetDefault(&s.Mode, ModePVC)
	a.Describe(&s.Prefix, "The key prefix for table data, in `s3` and `tiered` mode. Each host keeps its data under `<prefix>/<namespace>/<name>/<shard>/<host>`.")
	a.SetDefault(&s.Prefix, "clickhouse")
	a.Describe(&s.DiskType, "The type of ClickHouse's disk in the bucket, in `s3` and `tiered` mode. It decides where the metadata that maps files to objects is kept.")
	a.SetDefault(&s.DiskType, DiskS3)
	a.Describe(&s.PolicyName, "The name of the storage policy that uses the bucket, in `s3` and `tiered` mode. Tables get it unless they name another. "+
		"Default: `s3_main` in `s3` mode, and `tiered` in `tiered` mode.")
	a.Describe(&s.Cache, "The cache of the bucket's data on each host's PVC. It is required in `s3` and `tiered` mode.")
	a.Describe(&s.MoveFactor, "In `tiered` mode, parts move to the bucket when less than this fraction of the volume is free. "+
		"With 0, a lack of free space starts no moves, which leaves them to your TTL rules.")
	a.SetDefault(&s.MoveFactor, 0.1)
}

// StorageMode says where table data lives.
type StorageMode string

// The storage modes.
const (
	ModePVC    StorageMode = "pvc"
	ModeS3     StorageMode = "s3"
	ModeTiered StorageMode = "tiered"
)

// Values lists the enum for the schema.
func (StorageMode) Values() []infer.EnumValue[StorageMode] {
	return []infer.EnumValue[StorageMode]{
		{Name: "Pvc", Value: ModePVC, Description: "On each host's PVC."},
		{Name: "S3", Value: ModeS3, Description: "In the bucket, with a cache on the PVC."},
		{Name: "Tiered", Value: ModeTiered, Description: "On the PVC at first, and later in the bucket. The storage policy names these volumes `default` and `s3`."},
	}
}

// DiskType is the kind of disk that ClickHouse keeps in the bucket.
type DiskType string

// The disk types.
const (
	DiskS3              DiskType = "s3"
	DiskPlainRewritable DiskType = "s3_plain_rewritable"
)

// Values lists the enum for the schema.
func (DiskType) Values() []infer.EnumValue[DiskType] {
	return []infer.EnumValue[DiskType]{
		{Name: "S3", Value: DiskS3, Description: "The metadata is on the PVC, so losing the PVC loses the data."},
		{Name: "S3PlainRewritable", Value: DiskPlainRewritable, Description: "The metadata is in the bucket too. It allows no replicas, mutations or schema changes."},
	}
}

// Cache is the local cache in front of the bucket.
type Cache struct {
	Size Quantity `pulumi:"size"`
	Path string   `pulumi:"path,optional"`
}

// Annotate declares descriptions and defaults.
func (c *Cache) Annotate(a infer.Annotator) {
	a.Describe(c, "The part of each volume that caches the bucket.")
	a.Describe(&c.Size, "The size of the cache, at most 90% of `storage.size`.")
	a.Describe(&c.Path, "The cache's directory. It must be under `/var/lib/clickhouse/`, and hold nothing else.")
	a.SetDefault(&c.Path, insideDataFolder+"disks/s3_cache/")
}

// InBucket reports whether table data may live in the bucket.
func (s *Storage) InBucket() bool { return *s.Mode != ModePVC }

// SelfDescribing reports whether the bucket alone brings the tables back.
func (s *Storage) SelfDescribing() bool { return s.InBucket() && *s.DiskType == DiskPlainRewritable }

func checkStorageClass(check *rule.Check, path rule.Path, class *string) {
	if class != nil && *class != "" {
		checkDNSName(check, path, *class)
	}
}

func (c *Cluster) checkStorage(check *rule.Check) {
	const at, mode = rule.Path("storage"), rule.Path("storage.mode")
	s := &c.Storage
	s.Size = s.Size.checkedSize(check, "storage.size")
	checkStorageClass(check, "storage.storageClassName", s.StorageClassName)
	checkDNSLabel(check, "storage.claimName", s.ClaimName)
	if strings.HasPrefix(s.ClaimName, "chi-") {
		check.On("storage.claimName").Refuse("%q could clash with the operator's own volumes, which start with chi-. Choose another name.", s.ClaimName)
	}
	if *s.Mode != ModeTiered && check.Given.Has(at.Key("moveFactor")) {
		check.OnKey(at.Key("moveFactor"), mode).Refuse("has no effect unless storage.mode is tiered. Remove it, or set that mode.")
	}
	if !s.InBucket() {
		for _, input := range []string{"prefix", "diskType", "policyName", "cache"} {
			if check.Given.Has(at.Key(input)) {
				check.OnKey(at.Key(input), mode).Refuse("has no effect while data lives on the volume. Remove it, or set storage.mode to s3 or tiered.")
			}
		}
		return
	}

	s.Prefix = checkedPrefix(check, "storage.prefix", s.Prefix)
	if !check.Given.Has("storage.policyName") {
		s.PolicyName = map[StorageMode]string{ModeS3: "s3_main", ModeTiered: "tiered"}[*s.Mode]
	} else if !settingName.MatchString(s.PolicyName) || s.PolicyName == LocalPolicy {
		check.On("storage.policyName").Refuse("%q cannot name this policy. Use letters, digits and underscores, "+
			"with no digit first, and leave default to the volume.", s.PolicyName)
	}
	if !(s.MoveFactor >= 0 && s.MoveFactor < 1) {
		check.On("storage.moveFactor").Refuse("%v is not a share of the volume. Use 0 or more and less than 1, such as 0.1.", s.MoveFactor)
	}
	s.checkCache(check)
	if s.SelfDescribing() {
		c.checkPlainRewritable(check)
	}
}

// Table definitions can be kept in the bucket from this release on. Without them the data is orphaned.
var oldestPlainRewritable = Series{25, 8}

func (c *Cluster) checkPlainRewritable(check *rule.Check) {
	const diskType = "storage.diskType"
	if *c.Storage.Mode == ModeTiered {
		check.On(diskType, "storage.mode").Refuse("s3_plain_rewritable keeps table definitions in the bucket, which would hide " +
			"the tables on the volume. Use diskType s3, or mode s3.")
	}
	if c.Replicas > 1 {
		check.On("replicas", diskType).Refuse("the disk s3_plain_rewritable cannot replicate. Use one replica, or storage.diskType s3.")
	}
	if c.Version.Series().Before(oldestPlainRewritable) {
		check.On("version", diskType).Refuse("%q cannot keep table definitions in the bucket, which s3_plain_rewritable needs. Use %s or later.",
			c.Version, rule.Public(oldestPlainRewritable.String()))
	}
	if !check.Secret.Touches(diskType) {
		check.On(diskType).Warn("s3_plain_rewritable refuses every ALTER of a table's columns, indexes or TTL, and every mutation.")
	}
}

// Where the data volumes are mounted.
const (
	DataFolder       = "/var/lib/clickhouse"
	KeeperDataFolder = "/var/lib/clickhouse-keeper"
)

const insideDataFolder = DataFolder + "/"

// The cache clears its folder of what it does not know.
var serverFolders = []string{
	"access", "data", "disks/s3", "flags", "format_schemas", "metadata", "metadata_dropped", "named_collections",
	"preprocessed_configs", "shadow", "store", "tmp", "user_defined", "user_files", "user_scripts",
}

func (s *Storage) checkCache(check *rule.Check) {
	if s.Cache == nil {
		check.On("storage.cache.size", "storage.mode").Refuse("is required when data lives in a bucket. Give the cache up to 90%% of storage.size.")
		s.Cache = &Cache{}
		return
	}
	s.Cache.Size = s.Cache.Size.checkedSize(check, "storage.cache.size")
	size, cache := s.Size.Parsed(), s.Cache.Size.Parsed()
	if most := size.AsApproximateFloat64() * 0.9; cache.AsApproximateFloat64() > most {
		check.On("storage.cache.size", "storage.size").Refuse("%s does not fit in storage.size %s, which also holds metadata and logs. "+
			"Use %dMi or less.", s.Cache.Size, s.Size, int64(most)>>20)
	}

	s.Cache.Path = path.Clean(s.Cache.Path) + "/"
	folder, onVolume := strings.CutPrefix(s.Cache.Path, insideDataFolder)
	overlapping := func(used string) bool { return overlap(strings.TrimSuffix(folder, "/"), used) }
	if !onVolume || !keyPath.MatchString(strings.TrimSuffix(folder, "/")) || slices.ContainsFunc(serverFolders, overlapping) {
		check.On("storage.cache.path").Refuse("%q is not a folder of its own on the volume. Use one such as %s.", s.Cache.Path, rule.Public(insideDataFolder+"cache/"))
	}
}
