package preflight

import (
	"maps"
	"regexp"
	"strconv"
	"strings"

	"github.com/beevik/etree"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/lib"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/server"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// scratchFiles is config.d and users.d as a server would get them, and one more file that keeps the scratch server to itself.
func scratchFiles(c *spec.Cluster) map[string]string {
	config := server.ConfigOf(c)
	files := config.Files
	maps.Copy(files, lib.ScratchServerFiles())
	files[spec.ConfigFolder+"chop-generated-settings.xml"] = server.SettingsFile(config.Settings)
	files[spec.UsersFolder+"chop-generated-users.xml"] = server.LockedUsers(c)
	// Files are merged in the order of their names, and no other name starts with a tilde.
	files[spec.ConfigFolder+"~preflight.xml"] = server.XMLFile(func(root *etree.Element) {
		stayInside(root)
		fitTheJob(root, config)
		if len(c.Places()) > 0 {
			leaveTheBucket(root, c)
		}
		leaveOwnDisks(root, c.Configured(spec.ConfigFolder))
		if c.HasKeeper() {
			leaveKeeper(root, files)
		}
	})
	return files
}

func remove(root *etree.Element, paths ...string) {
	for _, path := range paths {
		server.ElementAt(root, path).CreateAttr("remove", "1")
	}
}

func replace(root *etree.Element, path string) *etree.Element {
	element := server.ElementAt(root, path)
	element.CreateAttr("replace", "1")
	return element
}

// stayInside leaves out what a server would run or send elsewhere as it starts.
func stayInside(root *etree.Element) {
	remove(root, "startup_scripts", "graphite")
	replace(root, "dictionaries_lazy_load").SetText("1")
}

// fitTheJob keeps a share of a large server's memory from being too little of the Job's. A value that is no number stays, and fails.
func fitTheJob(root *etree.Element, config server.Config) {
	const ratio = "max_server_memory_usage_to_ram_ratio"
	for _, element := range config.Elements() {
		if share, err := strconv.ParseFloat(element.Text(), 64); element.Tag == ratio && err == nil && share > 0 {
			replace(root, ratio).SetText("0.9")
		}
	}
}

// leaveTheBucket puts a folder in the bucket's place. The cache and the policies above it are loaded as they are.
func leaveTheBucket(root *etree.Element, c *spec.Cluster) {
	remove(root, "s3/pulumi_backup", "s3/pulumi_restore")
	if !c.Storage.InBucket() {
		return
	}
	remove(root, "database_disk")
	standIn(root, "s3")
	// A server does not start if its cache is larger than the file system, and the Job has only the node's.
	// One that is too small stays so, as it would stop a server too.
	size := c.Storage.Cache.Size.Parsed()
	replace(root, "storage_configuration/disks/s3_cache/max_size").SetText(strconv.FormatInt(min(size.Value(), scratchCache), 10))
}

// leaveOwnDisks does the same for the user's disks. The scratch server has no login for their stores, and must not write there.
func leaveOwnDisks(root *etree.Element, configured spec.Configured) {
	for _, name := range configured.Names(spec.DisksSection) {
		at := spec.DisksSection + "/" + name
		switch kind := configured.Text(at + "/type"); {
		case kind == "cache":
			remove(root, at+"/max_size_ratio_to_total_space")
			replace(root, at+"/max_size").SetText(strconv.Itoa(scratchCache))
		case remoteDisk.MatchString(kind):
			standIn(root, name)
		}
	}
}

var remoteDisk = regexp.MustCompile(`^(s3(_plain|_plain_rewritable|_with_keeper)?|azure_blob_storage|hdfs|web|object_storage)$`)

const scratchCache = 128 << 20

func standIn(root *etree.Element, name string) {
	disk := replace(root, spec.DisksSection+"/"+name)
	disk.CreateElement("type").SetText("local_blob_storage")
	disk.CreateElement("path").SetText(spec.DataFolder + "/scratch-" + name + "/")
}

// leaveKeeper leaves out what a server could only get from Keeper. Without a Keeper it all stays, and fails as it would on a server.
func leaveKeeper(root *etree.Element, files map[string]string) {
	remove(root, "zookeeper", "user_directories/replicated", "user_defined_zookeeper_path", "workload_zookeeper_path", "named_collections_storage",
		"allow_experimental_transactions")
	for name, text := range files {
		document := etree.NewDocument()
		if !strings.HasSuffix(name, ".xml") || !strings.Contains(text, "from_zk") || document.ReadFromString(text) != nil {
			continue
		}
		for _, element := range document.FindElements("//*[@from_zk]") {
			element.Parent().RemoveChild(element)
		}
		files[name], _ = document.WriteToString() // memory takes every write
	}
}
