package kube

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// Digest is a digest of the objects, with their placeholders not yet filled in.
func Digest(objects ...Object) rule.Derived[string] {
	var values []any
	var reads []rule.Path
	for _, o := range objects {
		values = append(values, o.Name.Value, o.Namespace.Value, o.Labels.Value, o.Annotations.Value, o.Content.Value)
		reads = append(reads, o.Reads()...)
	}
	return rule.Derive(Sum(values...), reads...)
}

// Sum is a digest of values.
func Sum(values ...any) string {
	data, err := json.Marshal(values)
	if err != nil {
		panic(err) // only plain data is rendered
	}
	return Hash(string(data))[:32]
}

// Hash returns the SHA-256 of text in hex, which is the form in which ClickHouse stores a password.
func Hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}
