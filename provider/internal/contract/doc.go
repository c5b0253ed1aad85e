// Package contract is what a resource offers to its users: its outputs, its ref, and the keys of its Secrets and its ConfigMap.
// Other stacks and applications read these, so a released name or spelling never changes.
package contract
