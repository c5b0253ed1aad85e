package engine

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/tests/stack"
)

const oidcProvider = "arn:aws:iam::123456789012:oidc-provider/oidc.eks.us-east-2.amazonaws.com/id/ABC"

// awsCalls returns what the stand-in has been asked since the last time.
func (p program) awsCalls(t *testing.T) []string {
	path := filepath.Join(p.Dir, "aws.log")
	text, _ := os.ReadFile(path) // there is none if it never started
	require.NoError(t, os.RemoveAll(path))
	return strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
}

// inputs returns those of the AWS resource of a type.
func (p program) inputs(t *testing.T, token string) stack.Tree {
	var state struct {
		Deployment struct {
			Resources []struct {
				Type   string
				Inputs stack.Tree
			}
		}
	}
	require.NoError(t, json.Unmarshal([]byte(p.Run("stack", "export")), &state))
	for _, resource := range state.Deployment.Resources {
		if strings.HasPrefix(resource.Type, "aws:") && strings.HasSuffix(resource.Type, ":"+token) {
			return resource.Inputs
		}
	}
	require.Fail(t, "no such resource", token)
	return nil
}

func TestBucketAndRoleFromValuesUnknownAtPreview(t *testing.T) {
	p := rendered(t, clusterKind, `{
		storage: {mode: s3, size: 10Gi, cache: {size: 5Gi}},
		objectStore: {bucket: "acme-${seed.status.installation.name}", region: us-east-2, createBucket: true, tags: {team: data},
			auth: {irsa: {oidcProviderArn: "`+oidcProvider+`${seed.status.installation.name}"}}}}`)
	// Another cluster's status is unknown until it exists.
	const seed = "seed"
	p.Add(seed, clusterKind, least[clusterKind])
	p.Outputs = map[string]string{"storage": "${analytics.status.storage}"}
	assert.Regexp(t, `bucket\s*: (\[unknown\]|output<string>)`, p.Run("preview", "--diff"))
	p.Up()

	storage := p.Output("storage").(stack.Tree)
	assert.Equal(t, "acme-"+seed, p.inputs(t, "BucketV2")["bucket"])
	assert.Equal(t, true, p.inputs(t, "BucketPublicAccessBlock")["restrictPublicBuckets"])
	assert.Contains(t, asJSON(t, p.inputs(t, "BucketServerSideEncryptionConfigurationV2")), `"sseAlgorithm":"AES256"`)
	assert.Contains(t, asJSON(t, p.inputs(t, "BucketLifecycleConfigurationV2")), `"daysAfterInitiation":7`)
	issuer := "oidc.eks.us-east-2.amazonaws.com/id/ABC" + seed
	assert.JSONEq(t, `{"Version": "2012-10-17", "Statement": [{
		"Effect": "Allow", "Action": "sts:AssumeRoleWithWebIdentity", "Principal": {"Federated": "`+oidcProvider+seed+`"},
		"Condition": {"StringEquals": {"`+issuer+`:sub": "system:serviceaccount:obs:analytics-s3", "`+issuer+`:aud": "sts.amazonaws.com"}}}]}`,
		p.inputs(t, "Role")["assumeRolePolicy"].(string))
	assert.Equal(t, storage["policyJson"], p.inputs(t, "RolePolicy")["policy"])
	account, err := os.ReadFile(p.folder + "/1-manifest/v1-serviceaccount-obs-analytics-s3.yaml")
	require.NoError(t, err)
	assert.Regexp(t, `^arn:aws:iam::123456789012:role/analytics-role-`, storage["roleArn"])
	assert.Contains(t, string(account), "eks.amazonaws.com/role-arn: "+storage["roleArn"].(string))

	p.awsCalls(t)
	p.Set(`{backup: {schedule: "0 2 * * *"}}`)
	p.Up()
	assert.Equal(t, []string{"start", "create RolePolicy", "delete RolePolicy"}, p.awsCalls(t))

	t.Log("a refused edit takes nothing away")
	p.Set(`{namespace: shop}`)
	p.Fail(stack.Up()...)
	assert.NotRegexp(t, "delete|update", p.awsCalls(t))

	p.Destroy()
	calls := strings.Join(p.awsCalls(t), " ")
	assert.Contains(t, calls, "delete Role")
	assert.NotContains(t, calls, "Bucket")
}

func asJSON(t *testing.T, value any) string {
	text, err := json.Marshal(value)
	require.NoError(t, err)
	return string(text)
}

func TestPodIdentity(t *testing.T) {
	p := rendered(t, clusterKind, `{backup: {schedule: "@daily"},
		objectStore: {bucket: acme-data, region: us-east-2, auth: {podIdentity: {clusterName: prod, serviceAccountName: db}}}}`)
	p.Outputs["role"] = "${analytics.status.storage.roleArn}"
	p.Up()
	assert.Equal(t, stack.Tree{"clusterName": "prod", "namespace": "obs", "serviceAccount": "db", "roleArn": p.Output("role")},
		p.inputs(t, "PodIdentityAssociation"))
	assert.Contains(t, p.installations(t)[0], "serviceAccountName: db")
}

func TestNoBucketIsMadeInAnotherRegion(t *testing.T) {
	p := rendered(t, clusterKind, `{objectStore: {bucket: acme-data, region: eu-west-1, createBucket: true, auth: {secretRef: {name: keys}}}}`)
	for _, command := range [][]string{{"preview"}, stack.Up()} {
		assert.Contains(t, p.Fail(command...), "objectStore.region: is eu-west-1, but the AWS provider would make the bucket in us-east-2")
	}
	assert.NotContains(t, p.awsCalls(t), "create BucketV2")

	p.Properties["objectStore"].(stack.Tree)["region"] = "us-east-2"
	p.Up()
	assert.Contains(t, p.awsCalls(t), "create BucketV2")
}

func TestTheAWSPluginStartsOnlyToCreateSomething(t *testing.T) {
	p := rendered(t, clusterKind, `{storage: {mode: s3, size: 10Gi, cache: {size: 5Gi}}}`)
	for _, auth := range []string{`{secretRef: {name: keys}}`, `{irsa: {roleArn: "arn:aws:iam::123456789012:role/mine"}}`} {
		p.Set(`{objectStore: {bucket: acme-data, region: us-east-2, auth: ` + auth + `}}`)
		p.Run("up", "--yes")
		assert.Empty(t, p.awsCalls(t))
	}
}

func TestTheManualsProviderGetsRoundConfigurationForVersion7(t *testing.T) {
	p := rendered(t, clusterKind, `{backup: {schedule: "@daily"},
		objectStore: {bucket: acme-data, region: us-east-2, createBucket: true, auth: {podIdentity: {clusterName: prod}}}}`)
	p.Run("config", "set", "--path", "aws:assumeRoles[0].roleArn", "arn:aws:iam::123456789012:role/deploy")
	assert.Contains(t, p.Fail("preview"), "assumeRoles")

	page, err := os.ReadFile("../../docs/storage.md")
	require.NoError(t, err)
	block := regexp.MustCompile("(?s)```yaml\n(aws6:.*?)```").FindSubmatch(page)
	require.NotNil(t, block)
	var shown map[string]*stack.Resource
	require.NoError(t, yaml.Unmarshal(block[1], &shown))
	p.Resources["aws6"], p.Options = shown["aws6"], shown["analytics"].Options
	p.Run("up", "--yes")
	assert.Subset(t, p.awsCalls(t), []string{"create BucketV2", "create Role", "create PodIdentityAssociation"})
}
