package live

import (
	"context"
	"strings"

	"golang.org/x/sync/errgroup"
	authorizationv1 "k8s.io/api/authorization/v1"
)

// Right is one thing that the caller may do in the namespace.
type Right struct {
	Verb string
	Kind Kind
	// Part is a subresource, such as log.
	Part string
}

// String is the right as kubectl auth can-i takes it.
func (r Right) String() string {
	return r.Verb + " " + strings.TrimSuffix(r.Kind.String()+"/"+r.Part, "/")
}

// RouteRights are the rights for the routes to a pod. One of them is enough.
var RouteRights = []Right{{"create", Pods, "portforward"}, {"create", Pods, "exec"}}

// Lacks returns those of the rights that the caller does not have.
func (k *Kube) Lacks(ctx context.Context, rights []Right) (lacking []Right, err error) {
	reviews := make([]authorizationv1.SelfSubjectAccessReview, len(rights))
	group, ctx := errgroup.WithContext(ctx)
	for i, right := range rights {
		reviews[i].Spec.ResourceAttributes = &authorizationv1.ResourceAttributes{
			Namespace: k.Namespace, Verb: right.Verb, Group: right.Kind.Group, Resource: right.Kind.Resource, Subresource: right.Part,
		}
		if right.Kind.IsClusterWide {
			reviews[i].Spec.ResourceAttributes.Namespace = ""
		}
		group.Go(func() error { return k.Create(ctx, accessReviews, &reviews[i]) })
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for i, review := range reviews {
		if !review.Status.Allowed {
			lacking = append(lacking, rights[i])
		}
	}
	return lacking, nil
}
