package engine

import (
	"crypto/rand"
	"encoding/json"
	"flag"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/tests/stack"
)

var record = flag.String("record", "", "keep the headline example as the fixture of this release")

// headline is the EKS example in that folder, with values in place of its configuration.
func headline(t *testing.T, folder string) stack.Program {
	return stack.Read(t, folder, "${oidcProviderArn}", oidcProvider, "${bucket}", "acme-analytics", "${aws:region}", "us-east-2",
		"${storageClassName}", "gp2", "${zoneList}", "[us-east-2a, us-east-2b, us-east-2c]")
}

// asReleased is the program of a release's fixture.
func asReleased(t *testing.T, release, project string) program {
	p := program{Stack: stack.Named(t, project)}
	p.Run("config", "set", "kubernetes:renderYamlToDirectory", "rendered")
	p.folder = p.Dir + "/rendered"
	released := headline(t, release)
	p.Resource, p.Outputs = released.Resources["analytics"].Set(`{operator: null}`), released.Outputs
	p.Resources["analytics"] = p.Resource
	return p
}

func recordRelease(t *testing.T, folder string) {
	require.NoDirExists(t, folder, "a fixture is what users have, so it is never recorded again")
	require.NoError(t, os.CopyFS(folder, os.DirFS("../../examples/eks")))
	p := asReleased(t, folder, filepath.Base(folder))
	p.Up()
	require.NoError(t, os.CopyFS(folder+"/rendered", os.DirFS(p.folder+"/1-manifest")))
	var state stack.Tree
	require.NoError(t, json.Unmarshal([]byte(p.Run("stack", "export")), &state))
	for _, resource := range state["deployment"].(stack.Tree)["resources"].([]any) {
		// They say where the checkout was.
		delete(resource.(stack.Tree), "sourcePosition")
		delete(resource.(stack.Tree), "stackTrace")
	}
	text, err := json.MarshalIndent(state, "", " ")
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(folder+"/state.json", text, 0o644))
}

var endpoint = regexp.MustCompile(`<endpoint>.*</endpoint>`)

// lasting returns, by name, all that an upgrade of the package must leave as it is, because it holds or opens stored data.
// Pods and configuration files may change.
func (p program) lasting(t *testing.T) stack.Tree {
	var state struct {
		Deployment struct {
			Resources []struct {
				URN, Type, Created string
				Inputs, Outputs    stack.Tree
			}
		}
	}
	require.NoError(t, json.Unmarshal([]byte(p.Run("stack", "export", "--show-secrets")), &state))
	found := stack.Tree{}
	for _, r := range state.Deployment.Resources {
		kind := r.Type[strings.LastIndex(r.Type, ":")+1:]
		name := kind + " " + r.URN[strings.LastIndex(r.URN, ":")+1:]
		switch {
		case kind == "Password", strings.HasPrefix(kind, "Secret"), strings.HasPrefix(r.Type, "aws:"):
			found[name] = []any{r.Created, r.Inputs, r.Outputs["value"]}
		case kind == "Revision":
			// Its taskID changes with whatever the servers reload. A new one would have no past for the guard to compare with.
			found[name] = r.Created
			for key, fact := range r.Inputs["facts"].(stack.Tree) {
				found[name+" fact "+key] = fact
			}
		// An IAM role trusts this account by name. Those of Jobs come and go.
		case kind == "ServiceAccount" && r.Inputs["metadata"].(stack.Tree)["name"] == "analytics-s3", strings.HasSuffix(kind, "Installation"):
			found[name] = r.Created
		}
	}
	for _, text := range p.installations(t) {
		object := stack.Parse(t, text)
		kind, spec := object["kind"].(string), object["spec"].(stack.Tree)
		metadata, configuration := object["metadata"].(stack.Tree), spec["configuration"].(stack.Tree)
		// The operator names each volume after the installation, the cluster, the host and the claim's template.
		found[kind+" name"] = []any{metadata["namespace"], metadata["name"]}
		cluster := configuration["clusters"].([]any)[0].(stack.Tree)
		found[kind+" hosts"] = []any{cluster["name"], cluster["layout"]}
		defaults := spec["defaults"].(stack.Tree)
		found[kind+" volumes"] = []any{
			spec["templates"].(stack.Tree)["volumeClaimTemplates"], defaults["templates"].(stack.Tree)["dataVolumeClaimTemplate"], defaults["storageManagement"],
		}
		found[kind+" zookeeper"], found[kind+" cluster secret"] = configuration["zookeeper"], cluster["secret"]
		users, _ := configuration["users"].(stack.Tree) // Keeper has none
		for key, value := range users {
			if strings.Contains(key, "/password") {
				found[kind+" users/"+key] = value
			}
		}
		// These say where a server looks for its tables and backups in the bucket.
		files, _ := configuration["files"].(stack.Tree)
		if storage, isThere := files["config.d/pulumi-storage.xml"].(string); isThere {
			found[kind+" bucket"] = []any{endpoint.FindAllString(storage, -1), files["config.d/pulumi-storage.txt"]}
		}
	}
	return found
}

// opened is a copy of a release's stack.
func opened(t *testing.T, release string, prepare func(p program, state *string)) program {
	project := "upgrade-" + strings.ToLower(rand.Text()[:8])
	p := asReleased(t, release, project)
	recorded, err := os.ReadFile(release + "/state.json")
	require.NoError(t, err)
	state := strings.ReplaceAll(string(recorded), filepath.Base(release), project)
	prepare(p, &state)
	require.NoError(t, os.WriteFile(p.Dir+"/state.json", []byte(state), 0o644))
	require.NoError(t, os.CopyFS(p.folder+"/1-manifest", os.DirFS(release+"/rendered")))
	p.Run("stack", "import", "--file", "state.json")
	return p
}

// upgrade updates a release's stack with this build, and returns the names of the lasting things that have changed.
func upgrade(t *testing.T, release string, prepare func(p program, state *string)) (changed []string) {
	p := opened(t, release, prepare)
	before := p.lasting(t)
	p.Run("up", "--yes")
	p.Run("preview", "--expect-no-changes")
	after := p.lasting(t)
	names := maps.Clone(before)
	maps.Copy(names, after)
	for _, name := range slices.Sorted(maps.Keys(names)) {
		// A release may add users, and add or drop facts, as the guard compares only those that both revisions have.
		isFact := strings.Contains(name, " fact ")
		isAddedOrDropped := before[name] == nil && (isFact || strings.Contains(name, " users/")) || after[name] == nil && isFact
		// The users made by SQL move to Keeper, by a migration with tests of its own.
		isMigrated := strings.HasSuffix(name, " fact replicateSqlUsers") && after[name].(stack.Tree)["value"] == "true"
		if !isAddedOrDropped && !isMigrated && !reflect.DeepEqual(before[name], after[name]) {
			changed = append(changed, name)
		}
	}
	return changed
}

func TestAStackOfEachReleaseKeepsItsVolumesAndSecrets(t *testing.T) {
	t.Parallel()
	if *record != "" {
		recordRelease(t, "testdata/release-"+*record)
	}
	releases, err := filepath.Glob("testdata/release-*")
	require.NoError(t, err)
	require.NotEmpty(t, releases)
	for _, release := range releases {
		assert.Empty(t, upgrade(t, release, func(program, *string) {}), release)

		// An SDK asks for its own version of the plugin, so the private resources change provider.
		assert.Empty(t, upgrade(t, release, func(p program, state *string) {
			const provider = "pulumi:providers:kubernetes-clickhouse::default"
			require.Contains(t, *state, provider)
			*state = strings.ReplaceAll(*state, provider, provider+"_0_0_1")
			p.Options = stack.Tree{"version": stack.Version(t)}
		}), release)
	}
}

func TestTheReleaseCheckSeesEachKindOfChange(t *testing.T) {
	slow(t)
	t.Parallel()
	changed := upgrade(t, "testdata/release-0.1.0", func(p program, _ *string) {
		p.Set(`{serverSettings: {mark_cache_size: 1}, admin: {passwordRevision: "2"}, keeper: {storage: {size: 99Gi}}, shards: 2, allowChanges: ["shards:1->2"]}`)
		p.Properties["backup"].(stack.Tree)["prefix"] = "elsewhere"
		p.Properties["objectStore"].(stack.Tree)["tags"] = stack.Tree{"a": "b"}
	})
	assert.Subset(t, changed, []string{
		"ClickHouseInstallation hosts", "ClickHouseInstallation bucket", "ClickHouseInstallation users/admin/password_sha256_hex",
		"ClickHouseKeeperInstallation volumes", "Password analytics-user-admin", "SecretPatch analytics-user-admin",
		"BucketV2 analytics-bucket", "Role analytics-role", "Revision analytics-revision fact keeper.storage.size",
	})
	assert.NotContains(t, changed, "ClickHouseInstallation volumes")
}
