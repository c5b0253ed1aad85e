package spec

import (
	"github.com/pulumi/pulumi-go-provider/infer"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// HostWaitSeconds is how long the operator waits for one host. The default startup probe allows 900.
const HostWaitSeconds = 1080

const (
	// ProbePeriod is the default number of seconds between a probe's tries.
	ProbePeriod = 10
	// StartupTries is the default number of tries of the startup probe.
	StartupTries = 90
)

// Probes is the server container's probes.
type Probes struct {
	Startup   *Probe `pulumi:"startup,optional"`
	Liveness  *Probe `pulumi:"liveness,optional"`
	Readiness *Probe `pulumi:"readiness,optional"`
}

// Annotate declares descriptions and defaults.
func (p *Probes) Annotate(a infer.Annotator) {
	a.Describe(p, "The server container's probes. Each asks for `/ping`. With a Keeper, readiness also waits until the host has caught up.")
	a.Describe(&p.Startup, "The startup probe. By default a server has 15 minutes to load before it is restarted. "+
		"With that default timing it tries every second, so that a server is not kept waiting. The liveness and readiness probes begin once it has passed.")
	a.SetDefault(&p.Startup, Probe{FailureThreshold: StartupTries})
	a.Describe(&p.Liveness, "The liveness probe. By default it restarts a server after 6 failures in a row.")
	a.SetDefault(&p.Liveness, Probe{FailureThreshold: 6})
	a.Describe(&p.Readiness, "The readiness probe. By default it takes a server out of the Service after 3 failures in a row.")
	a.SetDefault(&p.Readiness, Probe{FailureThreshold: 3})
}

func (p *Probes) check(check *rule.Check) {
	p.Startup.check(check, "probes.startup")
	p.Liveness.check(check, "probes.liveness")
	p.Readiness.check(check, "probes.readiness")
	if startup := p.Startup; startup.Enabled && startup.InitialDelaySeconds+startup.PeriodSeconds*startup.FailureThreshold > HostWaitSeconds {
		check.On("probes.startup").Warn("allows more than the 18 minutes that the operator waits for a host. For a server that needs them, " +
			`raise configs.files["config.yaml"].reconcile.statefulSet.update.timeout in the operator's customValues.`)
	}
	if p.Startup.SuccessThreshold > 1 {
		check.On("probes.startup.successThreshold").Refuse("Kubernetes allows only 1 for a startup probe. Remove it.")
	}
	if p.Liveness.SuccessThreshold > 1 {
		check.On("probes.liveness.successThreshold").Refuse("Kubernetes allows only 1 for a liveness probe. Remove it.")
	}
}

// Probe is the timing of one probe.
type Probe struct {
	Enabled             bool `pulumi:"enabled,optional" input:"known"`
	InitialDelaySeconds int  `pulumi:"initialDelaySeconds,optional"`
	PeriodSeconds       int  `pulumi:"periodSeconds,optional"`
	TimeoutSeconds      int  `pulumi:"timeoutSeconds,optional"`
	FailureThreshold    int  `pulumi:"failureThreshold,optional"`
	SuccessThreshold    int  `pulumi:"successThreshold,optional"`
}

// Annotate declares descriptions and defaults.
func (p *Probe) Annotate(a infer.Annotator) {
	a.Describe(p, "The timing of one probe. What is left out keeps its default.")
	a.Describe(&p.Enabled, "With `false`, this package does not set the probe. The operator then uses its own liveness or readiness probe. It has no startup probe.")
	a.SetDefault(&p.Enabled, true)
	a.Describe(&p.InitialDelaySeconds, "Seconds before the first try.")
	a.SetDefault(&p.InitialDelaySeconds, 0)
	a.Describe(&p.PeriodSeconds, "Seconds between tries.")
	a.SetDefault(&p.PeriodSeconds, ProbePeriod)
	a.Describe(&p.TimeoutSeconds, "Seconds that a try may take.")
	a.SetDefault(&p.TimeoutSeconds, 5)
	a.Describe(&p.FailureThreshold, "Failures in a row before the probe acts. Default: 90 for startup, 6 for liveness and 3 for readiness.")
	a.Describe(&p.SuccessThreshold, "Successes in a row before the probe passes again. Only the readiness probe allows more than 1.")
	a.SetDefault(&p.SuccessThreshold, 1)
}

func (p *Probe) check(check *rule.Check, path rule.Path) {
	checkAtLeast(check, path.Key("initialDelaySeconds"), p.InitialDelaySeconds, 0)
	checkAtLeast(check, path.Key("periodSeconds"), p.PeriodSeconds, 1)
	checkAtLeast(check, path.Key("timeoutSeconds"), p.TimeoutSeconds, 1)
	checkAtLeast(check, path.Key("failureThreshold"), p.FailureThreshold, 1)
	checkAtLeast(check, path.Key("successThreshold"), p.SuccessThreshold, 1)
}
