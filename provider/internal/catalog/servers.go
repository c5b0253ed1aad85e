package catalog

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/server"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// Servers are the hosts of one cluster, and the plugin's login to them.
type Servers struct {
	Login live.Login

	kube  *live.Kube
	mutex sync.Mutex
	open  map[string]*live.Server
}

// ErrNoLogin says that the cluster's internal Secret is missing.
var ErrNoLogin = errors.New("without it the plugin cannot log in to the servers")

// OpenServers reads the login that the Jobs use too.
func OpenServers(ctx context.Context, k *live.Kube, cluster string, isSecure bool) (*Servers, error) {
	name := names.Cluster{Name: cluster}.InternalSecret()
	secret, err := live.Find[corev1.Secret](ctx, k, live.Secrets, name)
	if err != nil {
		return nil, err
	}
	if secret == nil || len(secret.Data[server.JobsPasswordKey]) == 0 {
		return nil, fmt.Errorf("the Secret %s is gone, and %w. Run pulumi up --refresh in the cluster's stack", name, ErrNoLogin)
	}
	login := live.Login{User: spec.JobsUser, Password: string(secret.Data[server.JobsPasswordKey]), IsSecure: isSecure}
	return &Servers{Login: login, kube: k, open: map[string]*live.Server{}}, nil
}

// Host returns one server.
func (s *Servers) Host(name string) *live.Server {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.open[name] == nil {
		s.open[name] = s.kube.Server(PodOf(name), s.Login)
	}
	return s.open[name]
}

// Close ends every connection.
func (s *Servers) Close() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, host := range s.open {
		host.Close()
	}
}

// Answer is what one host has said. A host that does not answer has Err, so no planner can take it for an empty one.
type Answer[T any] struct {
	Host  string
	Value T
	Err   error
}

// mostAtOnce limits how many hosts are queried in parallel, as each takes a stream through the API server.
const mostAtOnce = 64

// Ask has hosts answer at the same time. The answers are in the order of the hosts.
func Ask[T any](ctx context.Context, s *Servers, hosts []string, read func(context.Context, live.SQL) (T, error)) []Answer[T] {
	return Each(hosts, func(host string) (T, error) { return read(ctx, s.Host(host)) })
}

// Each is Ask for a question that depends on the host.
func Each[T any](hosts []string, read func(host string) (T, error)) []Answer[T] {
	answers := make([]Answer[T], len(hosts))
	var group errgroup.Group
	group.SetLimit(mostAtOnce)
	for i, host := range hosts {
		group.Go(func() error {
			value, err := read(host)
			answers[i] = Answer[T]{host, value, err}
			return nil
		})
	}
	_ = group.Wait() // each error is in its answer
	return answers
}
