package step

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// Verify waits until every host answers, has this revision in effect, and can write. An update succeeds only after that.
type Verify struct {
	plan.Wanted
	plan.InEffect
	Writes
	// Cluster is the name in ON CLUSTER, and Service the DNS name that clients use.
	Cluster   string `json:"cluster"`
	Service   string `json:"service"`
	HasKeeper bool   `json:"hasKeeper,omitempty"`
	// TLSSecret has the plugin use the secure port, which shows that it is open and has a certificate that clients accept.
	TLSSecret   string `json:"tlsSecret,omitempty"`
	RequiresTLS bool   `json:"requiresTls,omitempty"`
	// SQLUsers is nil unless the users made by SQL are stored in Keeper.
	SQLUsers *SQLUsers `json:"sqlUsers,omitempty"`
	// RerunOn holds whatever else should make it run again.
	RerunOn []string `json:"rerunOn"`
}

// Apply asks all hosts at once, and a host that has passed is not asked again while its server runs.
func (v Verify) Apply(ctx context.Context, r *Run) error {
	watch, passed := rolloutWatch{wanted: v.Wanted, users: usersWatch{SQLUsers: v.SQLUsers}}, map[string]bool{}
	return r.until(ctx, v.Prefix, func() (plan.Plan, error) {
		found, p, err := watch.look(ctx, r)
		if err != nil || !p.IsDone() || v.IsPaused {
			return p, err
		}
		servers, err := r.logIn(ctx, v.Name, v.TLSSecret != "")
		if err != nil {
			return p, err
		}
		process := func(host string) string {
			return fmt.Sprint(host, found.Pod(host).UID, found.Pod(host).Server().RestartCount)
		}
		pending := slices.DeleteFunc(v.Hosts(), func(host string) bool { return passed[process(host)] })
		answers := catalog.Ask(ctx, servers, pending, v.checkup)
		var well []string
		for _, answer := range answers {
			if plan.VerifyHost(v.Wanted, v.InEffect, found, answer).IsDone() {
				well = append(well, answer.Host)
			}
		}
		p = plan.Verify(v.Wanted, v.InEffect, found, answers)
		for _, written := range catalog.Each(well, func(host string) (*plan.Obstacle, error) { return v.try(ctx, host, servers.Host(host)), nil }) {
			if passed[process(written.Host)] = written.Value == nil; written.Value != nil {
				p.WaitsFor = written.Value
			}
		}
		if p.IsDone() {
			p = plan.ReadyPods(v.Wanted, found)
		}
		if p.IsDone() {
			p.WaitsFor = v.askService(ctx, r.Kube, servers)
		}
		if p.IsDone() && v.TLSSecret != "" {
			return v.checkCertificates(ctx, r.Kube, servers)
		}
		return p, nil
	})
}

func (v Verify) checkCertificates(ctx context.Context, k *live.Kube, servers *catalog.Servers) (p plan.Plan, _ error) {
	secret, err := live.Find[corev1.Secret](ctx, k, live.Secrets, v.TLSSecret)
	if err != nil {
		return p, err
	}
	// Reconnect, because an open connection would show the certificate from when it was opened.
	servers.Close()
	for _, greeted := range catalog.Each(v.Hosts(), func(host string) (*plan.Obstacle, error) {
		err := servers.Host(host).Greet(ctx)
		return plan.Certificate(host, servers.Host(host).Certificates(), secret), err
	}) {
		if greeted.Value != nil {
			p.Actions, p.WaitsFor = append(p.Actions, plan.DeliverFiles{Host: greeted.Host}), greeted.Value
		}
	}
	return p, nil
}

func (v Verify) checkup(ctx context.Context, server live.SQL) (shown plan.Checkup, err error) {
	failed := func(what string, err error) (plan.Checkup, error) {
		shown.Failed = what
		return shown, err
	}
	if shown.Loaded, err = catalog.ReadLoaded(ctx, server); err != nil {
		// A reload also fails if the server has never reached Keeper, with an error that does not say so.
		if _, hasAnswered := errors.AsType[*live.ServerError](err); hasAnswered && v.HasKeeper {
			if _, loginErr := catalog.ReadVitals(ctx, server); loginErr == nil {
				if keeperErr := catalog.ReachKeeper(ctx, server); keeperErr != nil {
					return failed("cannot reach Keeper", keeperErr)
				}
			}
		}
		return failed("does not answer with its configuration loaded", err)
	}
	if shown.Peers = 1; shown.Config != v.ConfigDigest || shown.Users != v.UsersDigest {
		return shown, nil
	}
	if shown.Loading, err = catalog.ReadLoading(ctx, server); err != nil {
		return failed("cannot tell whether its tables have loaded", err)
	}
	if !shown.Loading.IsDone() {
		return shown, nil
	}
	if v.Shards*v.Replicas > 1 {
		if shown.Peers, err = catalog.CountPeers(ctx, server, v.Cluster); err != nil {
			return failed("cannot query the other hosts", err)
		}
	}
	if v.HasKeeper {
		if err := catalog.ReachKeeper(ctx, server); err != nil {
			return failed("cannot reach Keeper", err)
		}
	}
	vitals, err := catalog.ReadVitals(ctx, server)
	if shown.ReadOnly = vitals.ReadOnly; err != nil {
		return failed("cannot list its replicated tables", err)
	}
	return shown, nil
}

const (
	// DNS may remember for half a minute that a name did not exist.
	servicePatience = 2 * time.Minute
	// A server answers with this code if remote_url_allow_hosts does not list a host.
	unacceptableURL = 491
)

// askService has a server log in through the Service. The plugin's own route goes straight to a pod, so it
// tests neither DNS nor the Service.
func (v Verify) askService(ctx context.Context, k *live.Kube, servers *catalog.Servers) *plan.Obstacle {
	host, login := v.Hosts()[0], servers.Login
	function, port, flags := "remote", names.NativePort, ""
	if v.RequiresTLS {
		function, port, flags = "remoteSecure", names.SecureNativePort, "--secure --accept-invalid-certificate"
	}
	selecting := "SELECT substitution FROM %s WHERE macro = " + live.Literal(spec.ConfigurationMacro)
	// The password is a literal, because ClickHouse masks it in its logs as an argument of this function. It
	// would not mask a query parameter.
	source := fmt.Sprintf("%s(%s, system.macros, %s, %s)", function, live.Literal(v.Service+":"+strconv.Itoa(port)), live.Literal(login.User), live.Literal(login.Password))
	row, err := live.Row[struct{ Substitution string }](ctx, servers.Host(host), live.Query{
		Text: fmt.Sprintf(selecting, source), Settings: map[string]string{"prefer_localhost_replica": "0", "skip_unavailable_shards": "0"},
	})
	if refused, isServers := errors.AsType[*live.ServerError](err); isServers && refused.Code == unacceptableURL {
		row.Substitution, err = k.Exec(ctx, catalog.PodOf(host), spec.ServerContainer, login.Password+"\n", "sh", "-c",
			`read -r CLICKHOUSE_PASSWORD && export CLICKHOUSE_PASSWORD && exec clickhouse-client `+flags+` --host "$0" --user "$1" --query "$2" </dev/null`,
			v.Service, login.User, fmt.Sprintf(selecting, "system.macros"))
	}
	// A server rejects a certificate from a public issuer, which comes with no ca.crt and is for other names. But that error proves that
	// the server has reached the Service.
	if err != nil && v.RequiresTLS && badTrust.MatchString(err.Error()) {
		return nil
	}
	if err == nil && strings.TrimSpace(row.Substitution) == v.ConfigDigest {
		return nil
	}
	o := &plan.Obstacle{
		What: "The Service " + v.Service + " does not answer " + host, Err: err, Patience: servicePatience,
		Remedy: "Check clusterDomain, the cluster's DNS, and any NetworkPolicy of your own. " +
			"Unless the Service is headless, the network plugin must also let a pod reach itself through it (hairpin mode).",
	}
	if err == nil {
		o.What = "The Service " + v.Service + " leads to a server that does not have this revision"
	}
	return o
}
