package loopback

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// Container is one running container.
type Container struct {
	n       *Network
	folder  string
	command *exec.Cmd
	done    chan struct{}
}

// Option changes a container before it starts.
type Option func(*launch)

type launch struct {
	env map[string]string
	// mounts maps a path in the container to one on this machine.
	mounts map[string]string
	// programs come first on the PATH.
	programs map[string]string
	// prelude comes before the script of a Job.
	prelude string
	// meddlers are for a Step.
	meddlers []meddler
}

// With sets a variable.
func With(variable, value string) Option { return func(l *launch) { l.env[variable] = value } }

// AtOnce gives a Job no time to wait, so that it fails with the first thing that it finds.
var AtOnce = With("TIMEOUT", "0")

// Within gives a Job or a Step that many seconds.
func Within(seconds int) Option { return With("TIMEOUT", fmt.Sprint(seconds)) }

// NoRetry has a Job that would pause and try again fail with what it finds first.
var NoRetry = With("PAUSES", " ")

// NoSleep has a Job make all its tries with no pause between them.
func NoSleep(l *launch) { l.prelude += "sleep() { :; }\n" }

// WithProgram puts a shell script in place of one of the image's programs. The real one is still in /usr/bin.
func WithProgram(name, script string) Option {
	return func(l *launch) { l.programs[name] = "#!/bin/sh\n" + script }
}

// WithFiles mounts a folder of files, in place of what the pod has there.
func WithFiles(n *Network, folder string, files map[string]string) Option {
	return func(l *launch) { l.mounts[folder] = n.write(fmt.Sprint(n.containers, "/given"), files) }
}

// Result is how a container ended.
type Result struct {
	Passed bool
	// Message is the line that Pulumi would show.
	Message string
	Log     string
	// Notes are those of a Step.
	Notes []string
	// PeakMemory is in bytes, of the largest process.
	PeakMemory int64
}

// Passes runs a Job, which must succeed, and returns its log. A Job is named as in Pulumi, such as analytics-backup.
func (n *Network) Passes(job string, options ...Option) string {
	n.t.Helper()
	result := n.Run(job, options...)
	require.True(n.t, result.Passed, result.Log)
	return result.Log
}

// Fails runs a Job, which must fail with a line that matches reason, and returns its log.
func (n *Network) Fails(job, reason string, options ...Option) string {
	n.t.Helper()
	result := n.Run(job, options...)
	require.False(n.t, result.Passed, result.Log)
	require.Regexp(n.t, reason, result.Message, result.Log)
	return result.Log
}

// Run runs a Job's containers in order, until one fails. If there is no such Job, it runs the Step of that name.
func (n *Network) Run(job string, options ...Option) (result Result) {
	if n.objects["Job "+job] == nil && n.objects["CronJob "+job] == nil {
		return n.runStep(job, options)
	}
	pod, log := n.Pod(job), ""
	for _, container := range slices.Concat(pod.InitContainers, pod.Containers) {
		result = n.startJob(job, pod, container, options).Wait()
		if log += result.Log; !result.Passed {
			break
		}
	}
	result.Log = log
	return result
}

// Start starts a Job of one container.
func (n *Network) Start(job string, options ...Option) *Container {
	pod := n.Pod(job)
	return n.startJob(job, pod, pod.Containers[0], options)
}

// Pod returns the pod of a Job or CronJob.
func (n *Network) Pod(job string) corev1.PodSpec {
	if schedule, ok := n.objects["CronJob "+job]; ok {
		return spec.As[batchv1.CronJob](schedule).Spec.JobTemplate.Spec.Template.Spec
	}
	require.Contains(n.t, slices.Collect(maps.Keys(n.objects)), "Job "+job)
	return spec.As[batchv1.Job](n.objects["Job "+job]).Spec.Template.Spec
}

// Variable returns one of the environment of a Job's last container.
func (n *Network) Variable(job, name string) string {
	return n.environment(n.Pod(job).Containers[0])[name]
}

func (n *Network) startJob(job string, pod corev1.PodSpec, container corev1.Container, options []Option) *Container {
	return n.start(job, fmt.Sprint("10.0.0.", 100+n.containers%150), pod, container, options...)
}

// start does kubelet's work.
func (n *Network) start(hostname, address string, pod corev1.PodSpec, container corev1.Container, options ...Option) *Container {
	n.containers++
	name := fmt.Sprint(n.containers)
	hosts := n.hostsFile(hostname, address)
	for _, alias := range pod.HostAliases {
		for _, name := range alias.Hostnames {
			hosts = strings.ReplaceAll(hosts, " "+name+" ", " ") // a resolver asks no DNS for a name in this file
		}
		hosts += alias.IP + " " + strings.Join(alias.Hostnames, " ") + "\n"
	}
	c := &Container{n: n, folder: n.write(name, map[string]string{"message": "", "hosts": hosts}), done: make(chan struct{})}
	require.NoError(n.t, os.Chmod(c.folder+"/message", 0o666))
	l := &launch{env: n.environment(container), mounts: n.mounts(name, pod, container), programs: map[string]string{}}
	l.mounts["/dev/termination-log"], l.mounts["/etc/hosts"] = c.folder+"/message", c.folder+"/hosts"
	for _, option := range options {
		option(l)
	}
	command := slices.Clone(container.Command)
	if len(l.programs) > 0 {
		l.mounts["/programs"], l.env["PATH"] = n.write(name+"/programs", l.programs), "/programs:/usr/local/bin:/usr/bin:/bin"
		if l.programs["timeout"] != "" {
			l.prelude += `timeout() { /programs/timeout "$@"; }` + "\n" // busybox prefers its own to one on the PATH
		}
	}
	if l.prelude != "" {
		command[2] = l.prelude + command[2]
	}

	args := []string{container.Image, c.folder, hostname, address}
	for _, target := range slices.Sorted(maps.Keys(l.mounts)) {
		args = append(args, l.mounts[target]+":"+target)
	}
	args = append(args, "--")
	for variable, value := range l.env {
		args = append(args, variable+"="+value)
	}
	require.NotContains(n.t, strings.Join(container.Command, " "), "$$", "Kubernetes would make one $ of it")
	log, err := os.Create(c.folder + "/log")
	require.NoError(n.t, err)
	defer log.Close()
	c.command = exec.Command(os.Getenv("LOOPBACK")+"/container.sh", append(args, command...)...)
	c.command.Stdout, c.command.Stderr = log, log
	require.NoError(n.t, n.namespace.startContained(c.command))
	go func() {
		_ = c.command.Wait() // Wait reads the exit code
		close(c.done)
	}()
	n.t.Cleanup(c.Kill)
	return c
}

func (n *Network) environment(container corev1.Container) map[string]string {
	env := map[string]string{}
	for _, source := range container.EnvFrom {
		maps.Copy(env, n.data("ConfigMap", source.ConfigMapRef.Name, source.ConfigMapRef.Optional))
	}
	for _, variable := range container.Env {
		if variable.ValueFrom == nil {
			env[variable.Name] = variable.Value
		} else if ref := variable.ValueFrom.SecretKeyRef; ref != nil {
			if value, ok := n.data("Secret", ref.Name, ref.Optional)[ref.Key]; ok {
				env[variable.Name] = value
			}
		}
	}
	return env
}

func (n *Network) mounts(name string, pod corev1.PodSpec, container corev1.Container) map[string]string {
	folders, mounts := map[string]string{}, map[string]string{}
	for _, volume := range pod.Volumes {
		var files map[string]string
		if source := volume.Secret; source != nil {
			files = chosen(n.data("Secret", source.SecretName, source.Optional), source.Items)
			n.secretFolders[source.SecretName] = append(n.secretFolders[source.SecretName], name+"/volumes/"+volume.Name)
		} else if source := volume.ConfigMap; source != nil {
			files = chosen(n.data("ConfigMap", source.Name, source.Optional), source.Items)
		}
		folders[volume.Name] = n.write(name+"/volumes/"+volume.Name, files)
	}
	for _, m := range container.VolumeMounts {
		mounts[filepath.Clean(m.MountPath)] = filepath.Join(folders[m.Name], m.SubPath)
	}
	return mounts
}

func chosen(data map[string]string, items []corev1.KeyToPath) map[string]string {
	if items == nil {
		return data
	}
	files := map[string]string{}
	for _, item := range items {
		if text, isThere := data[item.Key]; isThere {
			files[item.Path] = text
		}
	}
	return files
}

// Log is what the container has printed so far.
func (c *Container) Log() string { return c.n.read(c.folder + "/log") }

// HasEnded does not wait.
func (c *Container) HasEnded() bool {
	select {
	case <-c.done:
		return true
	default:
		return false
	}
}

// Wait waits until the container has ended.
func (c *Container) Wait() Result {
	<-c.done
	result := Result{Passed: c.command.ProcessState.Success(), Message: c.n.read(c.folder + "/message"), Log: c.Log()}
	result.PeakMemory = peakMemory(c.command.ProcessState)
	if !result.Passed && result.Message == "" {
		result.Message = result.Log
	}
	return result
}

// Stop ends the container as Kubernetes does at a Job's deadline.
func (c *Container) Stop() Result {
	require.NoError(c.n.t, c.command.Process.Signal(syscall.SIGTERM))
	return c.Wait()
}

// Kill ends the container at once.
func (c *Container) Kill() {
	_ = c.command.Process.Kill() // it may have ended
	<-c.done
}
