package child

import (
	"errors"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws"
	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/eks"
	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/iam"
	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/s3"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// given is like Text, but returns nil for an optional input that is left out.
func (s *Set) given(value string, path rule.Path) pulumi.StringPtrInput {
	if !s.Marks.Given.Touches(path) || value == "" && !s.Marks.Unknown.Touches(path) {
		return nil
	}
	return s.Text(value, path)
}

func (s *Set) tags(store *spec.ObjectStore) pulumi.StringMapInput {
	if len(store.Tags) == 0 && !s.Marks.Unknown.Touches("objectStore.tags") {
		return nil
	}
	return s.Text("", "objectStore.tags").ApplyT(func(string) map[string]string { return store.Tags }).(pulumi.StringMapOutput)
}

// inAWS registers a child with one of the SDK's constructors.
func inAWS[A, R any](s *Set, create func(*pulumi.Context, string, A, ...pulumi.ResourceOption) (*R, error),
	name string, args A, options ...pulumi.ResourceOption,
) *R {
	resource, err := create(s.ctx, name, args, append(options, pulumi.Parent(s.parent))...)
	if s.err = errors.Join(s.err, err); err != nil {
		return new(R)
	}
	s.all = append(s.all, any(resource).(pulumi.Resource))
	return resource
}

// Bucket creates a private, encrypted bucket. Neither it nor its settings are ever deleted.
func (s *Set) Bucket(store *spec.ObjectStore) []pulumi.Resource {
	if s.err = errors.Join(s.err, s.checkRegion(store)); s.err != nil {
		return nil
	}
	name, keep := names.Child(s.name, "bucket"), pulumi.RetainOnDelete(true)
	bucket := inAWS(s, s3.NewBucketV2, name, &s3.BucketV2Args{Bucket: s.Text(store.Bucket, "objectStore.bucket"), Tags: s.tags(store)}, keep)
	if s.err != nil {
		return nil
	}

	key, algorithm := s.given(store.KMSKeyARN, "objectStore.kmsKeyArn"), "AES256"
	if key != nil {
		algorithm = "aws:kms"
	}
	yes := pulumi.Bool(true)
	return []pulumi.Resource{
		inAWS(s, s3.NewBucketPublicAccessBlock, name, &s3.BucketPublicAccessBlockArgs{
			Bucket: bucket.Bucket, BlockPublicAcls: yes, BlockPublicPolicy: yes, IgnorePublicAcls: yes, RestrictPublicBuckets: yes,
		}, keep),
		inAWS(s, s3.NewBucketServerSideEncryptionConfigurationV2, name, &s3.BucketServerSideEncryptionConfigurationV2Args{
			Bucket: bucket.Bucket,
			Rules: s3.BucketServerSideEncryptionConfigurationV2RuleArray{s3.BucketServerSideEncryptionConfigurationV2RuleArgs{
				ApplyServerSideEncryptionByDefault: s3.BucketServerSideEncryptionConfigurationV2RuleApplyServerSideEncryptionByDefaultArgs{
					SseAlgorithm: pulumi.String(algorithm), KmsMasterKeyId: key,
				},
				// Without a bucket key, KMS bills a request for every object.
				BucketKeyEnabled: pulumi.Bool(key != nil),
			}},
		}, keep),
		inAWS(s, s3.NewBucketLifecycleConfigurationV2, name, &s3.BucketLifecycleConfigurationV2Args{
			Bucket: bucket.Bucket,
			Rules: s3.BucketLifecycleConfigurationV2RuleArray{s3.BucketLifecycleConfigurationV2RuleArgs{
				Id: pulumi.String("abort-stale-uploads"), Status: pulumi.String("Enabled"), Filter: s3.BucketLifecycleConfigurationV2RuleFilterArgs{},
				AbortIncompleteMultipartUpload: s3.BucketLifecycleConfigurationV2RuleAbortIncompleteMultipartUploadArgs{DaysAfterInitiation: pulumi.Int(7)},
			}},
		}, keep),
	}
}

// checkRegion fails if the AWS provider's region is not objectStore.region. The provider would create the bucket in its own region,
// and the bucket is never deleted.
func (s *Set) checkRegion(store *spec.ObjectStore) error {
	region, err := aws.GetRegion(s.ctx, nil, pulumi.Parent(s.parent))
	if err != nil {
		return err
	}
	check := rule.Check{Marks: *s.Marks}
	// In a preview, a provider whose configuration is unknown has no region.
	if region.Name != "" && region.Name != store.Region {
		check.On("objectStore.region").Refuse("is %s, but the AWS provider would make the bucket in %s. Set one to the other.", store.Region, region.Name)
	}
	return check.Err()
}

// Role creates the IAM role, and returns its ARN and its policy.
// A changed policy is created beside the old one, which is deleted only after the update has succeeded, so running servers keep their access.
// A role whose trust policy changes is replaced in the same way, unless its name is fixed.
// Neither holds data, so neither inherits Pulumi's protect option, which would forbid the replacement.
func (s *Set) Role(store *spec.ObjectStore, trust, policy rule.Derived[string]) (pulumi.StringOutput, pulumi.Resource) {
	name, aliases := s.autoNamed("role")
	options := []pulumi.ResourceOption{pulumi.Protect(false), aliases}
	fixedName := s.given(store.Role.Name, "objectStore.role.name")
	if fixedName == nil {
		options = append(options, pulumi.ReplaceOnChanges([]string{"assumeRolePolicy"}))
	}
	role := inAWS(s, iam.NewRole, name, &iam.RoleArgs{
		Name: fixedName, Path: s.Text(store.Role.Path, "objectStore.role.path"), Tags: s.tags(store),
		PermissionsBoundary: s.given(store.Role.PermissionsBoundary, "objectStore.role.permissionsBoundary"),
		AssumeRolePolicy:    s.Text(trust.Value, trust.Reads...),
	}, options...)
	return role.Arn, inAWS(s, iam.NewRolePolicy, name, &iam.RolePolicyArgs{Role: role.Name, Policy: s.Text(policy.Value, policy.Reads...)},
		aliases, pulumi.Protect(false), pulumi.ReplaceOnChanges([]string{"policy"}))
}

// PodIdentity lets a ServiceAccount assume a role.
func (s *Set) PodIdentity(identity *spec.PodIdentity, account kube.Object, role pulumi.StringOutput) pulumi.Resource {
	return inAWS(s, eks.NewPodIdentityAssociation, names.Child(s.name, "pod-identity"), &eks.PodIdentityAssociationArgs{
		ClusterName:    s.Text(identity.ClusterName, "objectStore.auth.podIdentity.clusterName"),
		Namespace:      s.Text(account.Namespace.Value, account.Namespace.Reads...),
		ServiceAccount: s.Text(account.Name.Value, account.Name.Reads...),
		RoleArn:        role,
	})
}
