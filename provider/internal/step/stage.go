package step

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan/rehearse"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// stage is the server that a rehearsal runs on: a copy of the preflight's Job, which starts its scratch server and waits.
// The definitions go straight to that server, so none is in a ConfigMap, in the Job or in its log.
type stage struct {
	*Run
	cluster, preflight string
	upgrade            rehearse.Upgrade

	// job is nil until it has been created, and again once its server has been lost.
	job      *batchv1.Job
	password string
	watch    jobWatch
	// connect is nil until the server has taken the plugin's login.
	connect func() *live.Server
	losses  int
}

const (
	// rehearsalLabel marks the Job and its pod. Its value is the name of the cluster.
	rehearsalLabel = spec.LabelPrefix + "rehearsal-of"
	// mostLosses is how often the server may be lost before the rehearsal fails. One loss can be an eviction or a cut connection. This many
	// suggest that the definitions crash it.
	mostLosses = 3
	// stagePatience is how long the server may take to accept the plugin's login. The preflight has shown that it starts, so
	// waiting longer would not help.
	stagePatience = 5 * time.Minute
)

// perform starts the server, has it load the definitions, and removes it.
func (s *stage) perform(ctx context.Context, schemas []catalog.Schema) (found outcome, _ error) {
	defer func() {
		if s.job == nil {
			return
		}
		if err := s.Kube.Delete(context.WithoutCancel(ctx), live.Jobs, s.job.Name, s.job.UID); err != nil {
			s.Log.Warn("Could not delete the Job " + s.job.Name + ". It ends by itself.")
		}
	}()
	running := &plan.Obstacle{What: "ClickHouse " + s.upgrade.To + " is loading the definitions, in a rehearsal", Remedy: "Raise timeout.", IsUnderWay: true}
	err := s.until(ctx, s.preflight, func() (p plan.Plan, err error) {
		if s.connect == nil {
			// Load in the next round, so that a timeout is reported as one of loading and not of starting.
			if s.connect, p.WaitsFor, err = s.await(ctx); s.connect != nil {
				p.WaitsFor = running
			}
			return p, err
		}
		if found, err = loadSchemas(ctx, s.connect, schemas); err == nil || ctx.Err() != nil {
			return p, err
		}
		return plan.Plan{WaitsFor: s.lose(err)}, nil
	})
	return found, err
}

// lose handles a server that has stopped answering. The rehearsal starts again with a new one, because it is not known which
// statements the old one received.
func (s *stage) lose(err error) *plan.Obstacle {
	o := &plan.Obstacle{
		What: "The server of the rehearsal has stopped answering", Err: err,
		Remedy: "No server has been touched. If it ran out of memory, raise jobs.resources. " + s.upgrade.WayOut(),
	}
	if s.losses++; s.losses < mostLosses {
		s.job, s.connect = nil, nil
	} else {
		o.IsFinal = true
	}
	return o
}

// await returns a way to connect once the server takes the plugin's login, and otherwise what there is to wait for.
func (s *stage) await(ctx context.Context) (connect func() *live.Server, _ *plan.Obstacle, _ error) {
	if s.job == nil {
		if o, err := s.start(ctx); o != nil || err != nil {
			return nil, o, err
		}
	}
	p, err := s.watch.look(ctx, s.Kube, s.job.Name)
	if err != nil {
		return nil, nil, err
	}
	if p.IsDone() {
		p.WaitsFor = &plan.Obstacle{What: "The Job of the rehearsal has ended before its work", IsFinal: true, Remedy: "Run pulumi up again."}
	}
	p.WaitsFor.Remedy = s.upgrade.WayOut()
	pods := s.watch.pods
	if p.WaitsFor.IsFinal || len(pods) == 0 || pods[len(pods)-1].Status.Phase != corev1.PodRunning {
		return nil, p.WaitsFor, nil
	}
	// Which port is open depends on the configuration that the server could start with.
	var failed error
	for _, isSecure := range []bool{false, true} {
		connect := func() *live.Server {
			login := live.Login{User: spec.JobsUser, Password: s.password, IsSecure: isSecure}
			return s.Kube.ServerIn(pods[len(pods)-1].Name, s.job.Spec.Template.Spec.Containers[0].Name, login)
		}
		server := connect()
		err := server.Exec(ctx, live.Query{Text: "SELECT 1"})
		if server.Close(); err == nil {
			return connect, nil, nil
		}
		if _, hasAnswered := errors.AsType[*live.ServerError](err); hasAnswered || failed == nil {
			failed = err
		}
	}
	o := &plan.Obstacle{What: "The server of the rehearsal is starting", Patience: stagePatience}
	o.Verdict = s.describe(plan.Obstacle{What: "The plugin cannot log in to the server of the rehearsal", Err: failed}) + " " + s.upgrade.WayOut()
	return nil, o, nil
}

// start creates the rehearsal's Job. It first deletes any that a killed update left, because this run does not know that Job's password.
func (s *stage) start(ctx context.Context) (*plan.Obstacle, error) {
	original, err := live.Find[batchv1.Job](ctx, s.Kube, live.Jobs, s.preflight)
	if err != nil {
		return nil, err
	}
	if original == nil {
		return &plan.Obstacle{What: "The Job " + s.preflight + " is gone. Run pulumi up --refresh, which makes it again", IsFinal: true}, nil
	}
	earlier, err := live.List[batchv1.Job](ctx, s.Kube, live.Jobs, live.Selector{Labels: rehearsalLabel + "=" + s.cluster})
	for _, job := range earlier {
		err = errors.Join(err, s.Kube.Delete(ctx, live.Jobs, job.Name, job.UID))
	}
	if err != nil {
		return nil, err
	}
	if err := s.Kube.Create(ctx, live.NetworkPolicies, s.isolation(original)); err != nil && !apierrors.IsAlreadyExists(err) {
		return nil, err
	}

	s.password, s.watch = rand.Text(), jobWatch{role: "rehearsal"}
	job := copyOf(original, rehearsalLabel, s.cluster)
	pod := &job.Spec.Template
	pod.Labels[rehearsalLabel] = s.cluster
	// Remove the Job label, because the servers' NetworkPolicy lets in pods that have it.
	delete(pod.Labels, kube.JobLabel)
	login, container := corev1.EnvVar{Name: "REHEARSAL_LOGIN", Value: fmt.Sprintf("%x", sha256.Sum256([]byte(s.password)))}, &pod.Spec.Containers[0]
	container.Env = append(slices.DeleteFunc(container.Env, func(variable corev1.EnvVar) bool { return variable.Name == login.Name }), login)
	// If this update is killed, Kubernetes ends the Job at the time when the update would have given up, and then deletes it.
	if deadline, hasOne := ctx.Deadline(); hasOne {
		job.Spec.ActiveDeadlineSeconds = new(int64((time.Until(deadline) + time.Minute).Seconds()))
	}
	job.Spec.TTLSecondsAfterFinished = new(int32(300))
	if err := s.Kube.Create(ctx, live.Jobs, job); err != nil {
		return nil, err
	}
	s.job = job
	return nil, nil
}

// isolation returns a NetworkPolicy that allows the rehearsal's pod no traffic. The plugin's route ends inside the pod, so it is not
// affected. The preflight Job owns the policy, because the pod runs on for a while after the rehearsal's own Job is deleted.
func (s *stage) isolation(preflight *batchv1.Job) *networkingv1.NetworkPolicy {
	return &networkingv1.NetworkPolicy{
		ObjectMeta: metav1.ObjectMeta{Name: preflight.Name + "-rehearsal", Labels: preflight.Labels, OwnerReferences: ownedBy(preflight)},
		Spec: networkingv1.NetworkPolicySpec{
			PodSelector: *kube.Selector(map[string]string{rehearsalLabel: s.cluster}),
			PolicyTypes: []networkingv1.PolicyType{networkingv1.PolicyTypeIngress, networkingv1.PolicyTypeEgress},
		},
	}
}
