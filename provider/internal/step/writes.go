package step

import (
	"context"
	"fmt"
	"regexp"
	"time"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
)

// Writes are the places that each server must be able to write to, beside its volume.
type Writes struct {
	BucketDisk string `json:"bucketDisk,omitempty"`
	BackupURL  string `json:"backupUrl,omitempty"`
	// KnowsHive is set from 24.8 on. Such a server takes name=value in a prefix for a Hive partition, unless it is told not to.
	KnowsHive bool `json:"knowsHive,omitempty"`
}

// writePatience is short, and covers only a transient error. A server that answers but cannot write seldom recovers by itself.
const writePatience = 4 * time.Second

// try returns what keeps a host from writing, or nil.
func (w Writes) try(ctx context.Context, host string, server live.SQL) *plan.Obstacle {
	if err := writeDisk(ctx, server, "default"); err != nil {
		return &plan.Obstacle{What: host + " cannot write to its volume", Err: err, Patience: writePatience, Remedy: "See the events and the log of its pod."}
	}
	if w.BucketDisk != "" {
		if err := writeDisk(ctx, server, w.BucketDisk); err != nil {
			return storeObstacle(host, "storage", "write to", err)
		}
	}
	if w.BackupURL == "" {
		return nil
	}
	// The object's key is fixed, so the next run removes what a killed one left. The settings go in the statement, because the server drops
	// a setting of the request if the profile's compatibility has already given it that value.
	object, settings := live.Literal(w.BackupURL+"/.verify/"+host), " SETTINGS s3_truncate_on_insert = 1"
	if w.KnowsHive {
		settings += ", use_hive_partitioning = 0"
	}
	// Without s3_truncate_on_insert, this would start with a HEAD request, whose refusal has no reason in it.
	if err := server.Exec(ctx, live.Query{Text: "INSERT INTO FUNCTION s3(" + object + ", 'TSV', 'n UInt8')" + settings + " SELECT 1"}); err != nil {
		return storeObstacle(host, "backup", "write to", err)
	}
	// TRUNCATE is the only way to delete an object with SQL. Without the COMMENT clause, 24.8 would read the
	// settings as those of the engine.
	if err := server.Exec(ctx,
		live.Query{Text: "CREATE TEMPORARY TABLE pulumi_object (n UInt8) ENGINE = S3(" + object + ", 'TSV') COMMENT ''" + settings},
		live.Query{Text: "TRUNCATE TABLE pulumi_object"},
		live.Query{Text: "DROP TEMPORARY TABLE pulumi_object"},
	); err != nil {
		return storeObstacle(host, "backup", "delete from", err)
	}
	return nil
}

// writeDisk uses a temporary table, which goes with its session and is in no backup.
func writeDisk(ctx context.Context, server live.SQL, disk string) error {
	return server.Exec(ctx,
		live.Query{Text: "CREATE TEMPORARY TABLE pulumi_check (n UInt8) ENGINE = MergeTree ORDER BY n SETTINGS disk = " + live.Literal(disk)},
		live.Query{Text: "INSERT INTO pulumi_check SELECT 1"},
		live.Query{Text: "SELECT throwIf(sum(n) != 1, 'it does not read back what it wrote') FROM pulumi_check"},
		live.Query{Text: "DROP TEMPORARY TABLE pulumi_check"},
	)
}

var (
	badKeys     = regexp.MustCompile(`InvalidAccessKeyId|SignatureDoesNotMatch|INVALID_ACCESS_KEY_ID|Access Key Id you provided|signature we calculated`)
	badTrust    = regexp.MustCompile(`certificate verify failed|CERTIFICATE_VERIFY_FAILED|Certificate validation error`)
	noBucket    = regexp.MustCompile(`NoSuchBucket|bucket does not exist`)
	badPolicies = regexp.MustCompile(`AccessDenied|Access Denied|code: 403`)
)

// storeObstacle explains an error of the object store, and names the input to fix. It leaves out the store's own
// message where that could quote a key.
func storeObstacle(host, purpose, action string, err error) *plan.Obstacle {
	o := &plan.Obstacle{What: host + " cannot use the bucket. ", Patience: writePatience}
	switch text := err.Error(); {
	case badKeys.MatchString(text):
		o.What += "objectStore.auth: the store does not accept the keys"
		o.Remedy = "A server reads them only when it starts. Once the Secret is right, give objectStore.auth.secretRef.revision a new value."
	case badTrust.MatchString(text):
		o.What += "objectStore.ca: the store's certificate is not trusted"
		o.Remedy = "Name a Secret with its CA, and check that it names the endpoint. If you have changed what that Secret holds, give it a new name."
	case noBucket.MatchString(text):
		o.What += "objectStore: the bucket for " + purpose + " does not exist"
		o.Remedy = "Create it, correct its name, or set createBucket."
	case badPolicies.MatchString(text):
		o.What += fmt.Sprintf("objectStore.auth: the policy does not let this login %s the place for %s", action, purpose)
		o.Remedy = "Give it that of status.storage.policyJson."
	default:
		o.What, o.Err = o.What+fmt.Sprintf("objectStore: could not %s the place for %s", action, purpose), err
	}
	return o
}
