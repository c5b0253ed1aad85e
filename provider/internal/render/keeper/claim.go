package keeper

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/guard"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// Claim names the last member's PersistentVolumeClaim, which the operator updates last. It is only read.
func Claim(k *spec.KeeperInstallation) kube.Object {
	o := kube.Of(&k.Installation).Object("v1", "PersistentVolumeClaim", names.KeeperClaim(k, k.Replicas-1))
	o.Name.Reads = AddressInputs(k)
	o.Content.Reads = k.Reads("storage")
	return o
}

// CheckClaim fails if the claim waits for want of a class, or if Kubernetes has turned down a larger size. The operator reports neither.
func CheckClaim(k *spec.KeeperInstallation, marks *rule.Marks, claim map[string]any) error {
	text := func(fields ...string) string {
		value, _, _ := unstructured.NestedString(claim, fields...)
		return value
	}
	check := rule.Check{Marks: *marks}
	if _, hasClass, _ := unstructured.NestedString(claim, "spec", "storageClassName"); !hasClass && text("status", "phase") == "Pending" {
		check.On(k.Source("storage.storageClassName")).Refuse("is not set, and Kubernetes has no default storage class, so Keeper gets no volumes. " +
			"Name a class that kubectl get storageclass lists, and run pulumi up.")
		return check.Err()
	}
	granted, wanted := spec.Quantity(text("spec", "resources", "requests", "storage")), k.Storage.Size.Parsed()
	if granted == "" || wanted.Cmp(granted.Parsed()) <= 0 || wanted.Cmp(spec.Quantity(text("status", "capacity", "storage")).Parsed()) <= 0 {
		return nil
	}
	path := k.Source("storage.size")
	check.On(path, k.Reads("storage")...).Refuse("storage class %q did not grow Keeper's volumes from %s to %s. "+
		"Go back with allowChanges: [%q], and set allowVolumeExpansion on the class before you try again.",
		text("spec", "storageClassName"), granted, k.Storage.Size, guard.Token{Path: path, From: string(k.Storage.Size), To: string(granted)})
	return check.Err()
}
