// Package aws renders how a cluster gets into its bucket: the IAM policies, the ServiceAccount, and a pod's login.
package aws

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

func policyDocument(statements ...any) string {
	text, err := json.Marshal(kube.Tree{"Version": "2012-10-17", "Statement": statements})
	if err != nil {
		panic(err) // only plain data is rendered
	}
	return string(text)
}

// Policy is the least that the cluster needs in the store.
func Policy(c *spec.Cluster) rule.Derived[string] {
	used := c.Places()
	var statements kube.List
	for _, purpose := range slices.Sorted(maps.Keys(used)) {
		place := used[purpose]
		bucket, objects := "arn:"+spec.Partition(c.ObjectStore.Region)+":s3:::"+place.Bucket, place.Prefix+"/*"
		actions := []string{"s3:GetObject"}
		if purpose != "restore" {
			actions = append(actions, "s3:PutObject", "s3:DeleteObject", "s3:AbortMultipartUpload", "s3:ListMultipartUploadParts")
		}
		statements = append(statements,
			kube.Tree{"Effect": "Allow", "Action": actions, "Resource": bucket + "/" + objects},
			kube.Tree{"Effect": "Allow", "Action": []string{"s3:ListBucket"}, "Resource": bucket, "Condition": kube.Tree{"StringLike": kube.Tree{"s3:prefix": objects}}})
	}
	if key := c.ObjectStore.KMSKeyARN; key != "" {
		statements = append(statements, kube.Tree{"Effect": "Allow", "Action": []string{"kms:Decrypt", "kms:GenerateDataKey"}, "Resource": key})
	}
	return rule.Derive(policyDocument(statements...), append(c.StoreInputs(), "objectStore.kmsKeyArn")...)
}

// TrustPolicy lets the cluster's ServiceAccount, and no other, assume the role.
func TrustPolicy(c *spec.Cluster) rule.Derived[string] {
	auth := &c.ObjectStore.Auth
	account, statement := auth.Role().ServiceAccountName, kube.Tree{"Effect": "Allow"}
	if auth.IRSA != nil {
		_, issuer, _ := strings.Cut(auth.IRSA.OIDCProviderARN, ":oidc-provider/")
		statement["Principal"] = kube.Tree{"Federated": auth.IRSA.OIDCProviderARN}
		statement["Action"] = "sts:AssumeRoleWithWebIdentity"
		statement["Condition"] = kube.Tree{"StringEquals": kube.Tree{
			issuer + ":sub": "system:serviceaccount:" + c.Namespace + ":" + account,
			issuer + ":aud": "sts.amazonaws.com",
		}}
	} else {
		statement["Principal"] = kube.Tree{"Service": "pods.eks.amazonaws.com"}
		statement["Action"] = []string{"sts:AssumeRole", "sts:TagSession"}
		statement["Condition"] = kube.Tree{"StringEquals": kube.Tree{
			"aws:RequestTag/eks-cluster-name":           auth.PodIdentity.ClusterName,
			"aws:RequestTag/kubernetes-namespace":       c.Namespace,
			"aws:RequestTag/kubernetes-service-account": account,
		}}
	}
	return rule.Derive(policyDocument(statement), []rule.Path{"name", "namespace", "objectStore.auth"}...)
}
