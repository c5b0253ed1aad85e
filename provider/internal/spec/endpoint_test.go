package spec_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness"
)

func TestEachStoreIsTakenAsItsManualWritesIt(t *testing.T) {
	for store, want := range map[string]string{
		`bucket: "gs://acme_data/", endpoint: storage.googleapis.com, region: US-EAST1`:                                      "https://storage.googleapis.com/acme_data",
		`bucket: acme, endpoint: "https://0a1b.eu.r2.cloudflarestorage.com/acme", region: auto`:                              "https://0a1b.eu.r2.cloudflarestorage.com/acme",
		`bucket: "oss://acme", endpoint: oss-eu-central-1.aliyuncs.com, region: oss-eu-central-1, addressing: virtualHosted`: "https://acme.oss-eu-central-1.aliyuncs.com",
		`bucket: acme-1250000000, endpoint: cos.ap-guangzhou.myqcloud.com, region: ap-guangzhou, addressing: virtualHosted`:  "https://acme-1250000000.cos.ap-guangzhou.myqcloud.com",
		`bucket: Acme_Data, endpoint: "http://rook-ceph-rgw-store.rook-ceph.svc:80/", region: default`:                       "http://rook-ceph-rgw-store.rook-ceph.svc:80/Acme_Data",
		`bucket: acme, endpoint: "HTTPS://S3.Example.com:9000", addressing: virtualHosted`:                                   "https://acme.s3.example.com:9000",
		`bucket: acme, region: us-east-2, addressing: path`:                                                                  "https://s3.us-east-2.amazonaws.com/acme",
		`bucket: acme, region: cn-north-1`:      "https://acme.s3.cn-north-1.amazonaws.com.cn",
		`bucket: acme, region: us-gov-west-1`:   "https://acme.s3.us-gov-west-1.amazonaws.com",
		`bucket: acme, region: eusc-de-east-1`:  "https://acme.s3.eusc-de-east-1.amazonaws.eu",
		`bucket: acme, region: us-iso-east-1`:   "https://acme.s3.us-iso-east-1.c2s.ic.gov",
		`bucket: a.cme, region: us-isob-east-1`: "https://s3.us-isob-east-1.sc2s.sgov.gov/a.cme",
		`bucket: acme, region: eu-isoe-west-1`:  "https://acme.s3.eu-isoe-west-1.cloud.adc-e.uk",
		`bucket: acme, region: us-isof-south-1`: "https://acme.s3.us-isof-south-1.csp.hci.ic.gov",
	} {
		store, want := `objectStore: {`+store+`, auth: {secretRef: {name: k}}}`, want+"/backups/obs/analytics"
		r := harness.Built(t, harness.Cluster, `{backup: {runId: a}, `+store+`}`)
		assert.Equal(t, want, r.At(t, "outputs", "status.storage.backupUrl"))
		assert.Empty(t, r.Warnings, store)
		restored := harness.Built(t, harness.Cluster, `{restore: {url: "`+want+`"}, `+store+`}`)
		assert.Contains(t, restored.At(t, harness.CHI, `spec.configuration.files["config.d/pulumi-storage.xml"]`), want+"/<")
	}
}

func TestARoleIsOfItsRegionsPartition(t *testing.T) {
	for region, partition := range map[string]string{"eusc-de-east-1": "aws-eusc", "us-isob-east-1": "aws-iso-b", "us-iso-west-1": "aws-iso"} {
		r := harness.Built(t, harness.Cluster, `{backup: {runId: a},
			objectStore: {bucket: acme, region: `+region+`, auth: {irsa: {roleArn: "arn:`+partition+`:iam::123456789012:role/a"}}}}`)
		assert.Contains(t, r.At(t, "outputs", "status.storage.policyJson"), "arn:"+partition+":s3:::acme")
	}
}
