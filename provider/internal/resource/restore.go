package resource

import (
	"slices"

	"github.com/pulumi/pulumi-go-provider/infer"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/child"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/component"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/contract"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan/restore"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/step"
)

// ClickHouseRestore declares the outputs of the resource of that name.
type ClickHouseRestore struct {
	pulumi.ResourceState
	BackupName string             `pulumi:"backupName"`
	Rows       map[string]float64 `pulumi:"rows"`
}

// Annotate declares descriptions.
func (r *ClickHouseRestore) Annotate(a infer.Annotator) {
	a.Describe(r, "Restores tables from a backup into a running cluster. It runs once, and can be in any stack. Deleting it leaves the tables in place."+usage("restore"))
	a.Describe(&r.BackupName, "The backup that the tables came from.")
	a.Describe(&r.Rows, "The number of rows in each restored table over all shards, by its new `database.table`. Rows that a lightweight `DELETE` hides are counted.")
}

// Restore is the ClickHouseRestore component.
func Restore() infer.InferredComponent {
	return component.New[*ClickHouseRestore](component.Definition[spec.TableRestore]{
		Check: func(r *spec.TableRestore, _ string, check *rule.Check) {
			contract.CheckClusterRef(check, r.Cluster)
			r.CheckAndFill(check)
		},
		Build: buildRestore,
	})
}

func buildRestore(r *spec.TableRestore, children *child.Set) (pulumi.Map, error) {
	target, layout, reach := reachTables(r.Cluster, children)
	// Each resource gets a random id, so that a second resource with the same inputs runs its own restore.
	children.Provide(kube.ResourceID, pulumi.Unsecret(children.Password("id", rule.Derived[string]{})).ApplyT(func(id any) string { return kube.Sum(id)[:8] }).(pulumi.StringOutput))
	task := step.RestoreTables{URL: r.URL, Backup: r.Backup, Wanted: restore.Wanted{
		Layout: layout, Owner: kube.ResourceID,
		Cluster: target.ClusterName, DatabasesPath: target.Names().DatabasesPath(), Into: r.Into,
	}}
	for _, text := range r.Tables {
		database, table := spec.SplitTablePattern(text)
		task.Tables = append(task.Tables, catalog.Table{Database: database, Name: table})
	}
	reads := []rule.Path{"cluster", "backup", "url", "tables", "into"}
	notes, hasRun := children.HasRun(children.Step("restore", rule.Derive[step.Task](task, reads...), child.After(reach), child.Timeout(r.Wait())))
	outcome, warnings := step.ParseRestored(notes)
	showWarnings(children, warnings, "tables", "into")
	known := pulumi.All(knownIf(children, hasRun), children.Text("", reads...))
	return pulumi.Map{
		"backupName": known.ApplyT(func([]any) string { return outcome.BackupName }),
		"rows": known.ApplyT(func([]any) map[string]float64 {
			rows := map[string]float64{}
			for table, count := range outcome.Rows {
				rows[table] = float64(count)
			}
			return rows
		}),
	}, nil
}

// restoreTask returns the task for the input restore, which fills a new cluster from a backup.
func restoreTask(c *spec.Cluster) rule.Derived[step.Task] {
	// Clusters store Source in the name of the view that records the restore, so the way that this digest is computed must never change.
	source := kube.Sum(c.PlaceURL("restore"), c.Restore.Backup, c.Restore.Databases)
	task := step.Restore{URL: c.PlaceURL("restore"), Backup: c.Restore.Backup, IsSecure: c.RequiresTLS(), Wanted: restore.Wanted{
		Layout: serversLayout(c), Owner: "0", Source: source, Cluster: c.ClusterName, DatabasesPath: names.Of(c).DatabasesPath(), HasKeeper: c.HasKeeper(),
		Databases: c.Restore.Databases, TakesOver: c.Restore.TakeOver, Converts: c.ReplicateTables, AllowsPlain: c.AllowUnreplicatedTables,
	}}
	reads := []rule.Path{"restore", "tls", "replicateTables", "allowUnreplicatedTables"}
	return rule.Derive[step.Task](task, slices.Concat(reads, layoutInputs, c.StoreInputs(), spec.KeeperInputs)...)
}

// reachTables calls Connect for a resource that changes the tables of another resource's cluster. ref names that cluster.
func reachTables(ref string, children *child.Set) (contract.Target, catalog.Layout, pulumi.Resource) {
	target := contract.TargetOfRef(ref)
	layout := catalog.Layout{Name: target.Name, Prefix: target.Names().HostPrefix()}
	return target, layout, children.Connect(kube.OfTarget(target), step.TablesAccess(target.Name), nil)
}
