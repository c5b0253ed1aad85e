package plan

import (
	"time"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
)

// Wanted is one revision of a cluster's servers, or of a Keeper's members.
type Wanted struct {
	catalog.Layout
	Namespace string `json:"namespace"`
	TaskID    string `json:"taskID,omitempty"`
	IsPaused  bool   `json:"isPaused,omitempty"`

	Size string `json:"size"`
	// Class is nil for Kubernetes' default.
	Class *string `json:"class,omitempty"`
	// SizeInput and ClassInput are the paths of the inputs that set Size and Class, for messages.
	SizeInput  string `json:"sizeInput"`
	ClassInput string `json:"classInput"`

	// PodDigest is the digest that a server's pod has in this revision.
	PodDigest string `json:"podDigest,omitempty"`
}

// These say how long to wait for a state that usually passes by itself.
const (
	// A volume may have been made by hand, and the same update may be installing a default class.
	unboundPatience = 20 * time.Second
	// The operator soon reconciles a skipped revision of Keeper by itself, but only if that revision changes the members' pods.
	skippedPatience = time.Minute
	// The operator tries again by itself after it has given up.
	abortedPatience = 15 * time.Second
	// This leaves time for a new node.
	memberPatience = 5 * time.Minute
	// A pod that is ready should answer at once.
	routePatience = 30 * time.Second
)
