package names

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
)

// Child is a child resource's name in Pulumi. The name starts with the parent's, so that an alias of the parent covers the child too.
func Child(parent, role string) string { return parent + "-" + role }

var outsideDNS = regexp.MustCompile(`[^a-z0-9]+`)

// A Job's name is at most 63 characters, with its role and the random suffix that Pulumi adds.
const maxAutoNamedParent = 36

// AutoNamedChild is Child for a resource whose Kubernetes name Pulumi derives from its Pulumi name. That name must be valid in Kubernetes.
func AutoNamedChild(parent, role string) string {
	safe := strings.Trim(outsideDNS.ReplaceAllString(strings.ToLower(parent), "-"), "-")
	if safe == parent && len(parent) <= maxAutoNamedParent {
		return Child(parent, role)
	}
	digest := sha256.Sum256([]byte(parent))
	return Child(fmt.Sprintf("%.28s%x", safe, digest[:4]), role)
}
