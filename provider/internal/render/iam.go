package render

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

func policyDocument(statements ...any) string {
	text, err := json.Marshal(tree{"Version": "2012-10-17", "Statement": statements})
	if err != nil {
		panic(err) // only plain data is rendered
	}
	return string(text)
}

// Policy is the least that the cluster needs in the store.
func Policy(c *spec.Cluster) From[string] {
	used := Places(c)
	var statements list
	for _, purpose := range slices.Sorted(maps.Keys(used)) {
		place := used[purpose]
		bucket, objects := "arn:"+spec.Partition(c.ObjectStore.Region)+":s3:::"+place.Bucket, place.Prefix+"/*"
		actions := []string{"s3:GetObject"}
		if purpose != "restore" {
			actions = append(actions, "s3:PutObject", "s3:DeleteObject", "s3:AbortMultipartUpload", "s3:ListMultipartUploadParts")
		}
		statements = append(statements,
			tree{"Effect": "Allow", "Action": actions, "Resource": bucket + "/" + objects},
			tree{"Effect": "Allow", "Action": []string{"s3:ListBucket"}, "Resource": bucket, "Condition": tree{"StringLike": tree{"s3:prefix": objects}}})
	}
	if key := c.ObjectStore.KMSKeyARN; key != "" {
		statements = append(statements, tree{"Effect": "Allow", "Action": []string{"kms:Decrypt", "kms:GenerateDataKey"}, "Resource": key})
	}
	return from(policyDocument(statements...), append(StoreInputs(c), "objectStore.kmsKeyArn")...)
}

// TrustPolicy lets the cluster's ServiceAccount, and no other, assume the role.
func TrustPolicy(c *spec.Cluster) From[string] {
	auth := &c.ObjectStore.Auth
	account, statement := auth.Role().ServiceAccountName, tree{"Effect": "Allow"}
	if auth.IRSA != nil {
		_, issuer, _ := strings.Cut(auth.IRSA.OIDCProviderARN, ":oidc-provider/")
		statement["Principal"] = tree{"Federated": auth.IRSA.OIDCProviderARN}
		statement["Action"] = "sts:AssumeRoleWithWebIdentity"
		statement["Condition"] = tree{"StringEquals": tree{
			issuer + ":sub": "system:serviceaccount:" + c.Namespace + ":" + account,
			issuer + ":aud": "sts.amazonaws.com",
		}}
	} else {
		statement["Principal"] = tree{"Service": "pods.eks.amazonaws.com"}
		statement["Action"] = []string{"sts:AssumeRole", "sts:TagSession"}
		statement["Condition"] = tree{"StringEquals": tree{
			"aws:RequestTag/eks-cluster-name":           auth.PodIdentity.ClusterName,
			"aws:RequestTag/kubernetes-namespace":       c.Namespace,
			"aws:RequestTag/kubernetes-service-account": account,
		}}
	}
	return from(policyDocument(statement), []rule.Path{"name", "namespace", "objectStore.auth"}...)
}
