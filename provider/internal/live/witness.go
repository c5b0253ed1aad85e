package live

import (
	"context"
	"errors"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Witness is a ConfigMap that the Kubernetes provider has made. Only the provider's cluster has one with this UID.
//
// The plugin cannot see all that decides where a provider connects, such as the option envVarMappings, or a KUBECONFIG that has changed since.
type Witness struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	UID       string `json:"uid"`
}

// A preview waits this long for a cluster that is out of reach.
const proofLimit = 10 * time.Second

func (c Connection) find(ctx context.Context, w Witness) (*Kube, *metav1.PartialObjectMetadata, error) {
	k, err := c.Open(w.Namespace)
	if err != nil {
		return nil, nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, proofLimit)
	defer cancel()
	found, err := Find[metav1.PartialObjectMetadata](ctx, k, ConfigMaps, w.Name)
	if err != nil {
		return nil, nil, fmt.Errorf("cannot reach the Kubernetes API with the Kubernetes provider's configuration: %w", err)
	}
	return k, found, nil
}

// Probe opens the connection, and fails unless some cluster answers. It cannot prove which cluster that is, so use it only to read: in a
// preview that has no witness yet, or if the witness is gone.
func (c Connection) Probe(ctx context.Context, namespace string) (*Kube, error) {
	k, _, err := c.find(ctx, Witness{Namespace: namespace, Name: "kube-root-ca.crt"})
	return k, err
}

// ErrNoWitness says that some cluster has answered, and does not have the witness.
var ErrNoWitness = errors.New("cannot tell that the plugin has reached the Kubernetes provider's cluster")

// Prove opens the connection, and fails unless it leads to the cluster that has the witness.
func (c Connection) Prove(ctx context.Context, w Witness) (*Kube, error) {
	k, found, err := c.find(ctx, w)
	if err != nil {
		return nil, err
	}
	if found == nil || string(found.UID) != w.UID {
		return nil, fmt.Errorf("%w, as it does not find the ConfigMap %s/%s that the provider made. "+
			"If that was deleted, run pulumi up --refresh. Otherwise give the provider its kubeconfig as an input, and not through its environment", ErrNoWitness, w.Namespace, w.Name)
	}
	return k, nil
}
