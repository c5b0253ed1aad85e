package loopback

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
)

const (
	keeperAddress = "10.0.0.2"
	// patience is a limit on waits that should take a second or two, on a machine that may be busy.
	patience = 2 * time.Minute
)

// Up renders the cluster and starts its servers. It takes new volumes for filled, which spares each test the Step mend.
func (n *Network) Up(inputs ...string) {
	n.t.Helper()
	n.Cluster(inputs...)
	n.Restart()
	for _, h := range n.installation().hosts() {
		require.NoError(n.t, os.RemoveAll(filepath.Join(n.folder, "volume-"+h.name, "user_files/.pulumi")))
	}
}

// Restart gives each host a new pod on its old volume, and waits until all answer.
func (n *Network) Restart() {
	n.t.Helper()
	require.NoError(n.t, n.TryRestart())
}

// TryRestart is Restart for servers that may not start. The error has the log of one that did not.
func (n *Network) TryRestart() error {
	i := n.installation()
	if i.Configuration.Zookeeper != nil && n.servers["keeper"] == nil {
		n.StartKeeper()
		if root := i.Configuration.Zookeeper.Root; root != "" {
			require.NoError(n.t, n.Stranger().Put(root, "", live.AccessFor()))
		}
	}
	for name := range n.servers {
		if name != "keeper" {
			n.Kill(name)
		}
	}
	n.Deliver()
	return n.startHosts(i.hosts())
}

// StartHosts gives some hosts a new pod, on the volume that each has, and waits until they answer.
func (n *Network) StartHosts(indexes ...int) {
	n.t.Helper()
	var hosts []host
	for _, index := range indexes {
		hosts = append(hosts, n.installation().hosts()[index])
	}
	require.NoError(n.t, n.startHosts(hosts))
}

func (n *Network) startHosts(hosts []host) error {
	i := n.installation()
	template := n.ServerPod()
	for _, h := range hosts {
		if n.servers[h.name] != nil {
			n.Kill(h.name)
		}
		n.servers[h.name] = n.start(h.name+"-0", h.address, template, template.Containers[0], func(l *launch) {
			l.env["CLICKHOUSE_INTERNODE_CLUSTER_SECRET"] = "cluster secret"
			l.mounts["/var/lib/clickhouse"] = n.write("volume-"+h.name, nil)
			l.mounts["/dev/shm"] = n.write(fmt.Sprint(n.containers, "/shm"), nil)
			l.mounts["/etc/clickhouse-server/conf.d"] = n.write("conf.d-"+h.name, map[string]string{"chop-generated-host.xml": i.ownFile(h)})
			for _, folder := range []string{"config.d", "users.d"} {
				l.mounts["/etc/clickhouse-server/"+folder] = filepath.Join(n.folder, folder)
			}
		})
		n.API.change(func() { n.API.pods[h.name] = &pod{n.servers[h.name], template, map[string]string{}} })
	}
	for _, h := range hosts {
		server := n.servers[h.name]
		// A server that has started without its port will never open it.
		n.await(func() bool {
			return server.HasEnded() || strings.Contains(server.Log(), "Ready for connections") || n.isServing(h)
		}, server.Log)
		if server.HasEnded() || !n.isServing(h) {
			return errors.New(server.Log())
		}
	}
	return nil
}

// Stop ends a host as Kubernetes does, so that Keeper ends its session at once.
func (n *Network) Stop(name string) {
	if !n.servers[name].HasEnded() {
		n.servers[name].Stop()
	}
}

// AwaitReplicas waits until every host has every row.
func (n *Network) AwaitReplicas() {
	n.t.Helper()
	for host := range n.installation().hosts() {
		for _, table := range n.Tables(host, "engine LIKE 'Replicated%'") {
			n.On(host, "SYSTEM SYNC REPLICA "+table+" LIGHTWEIGHT")
		}
	}
}

// Address is a host's address in the network.
func (n *Network) Address(index int) string { return n.installation().hosts()[index].address }

// Volume is the folder of this machine that holds a host's volume.
func (n *Network) Volume(index int) string {
	return filepath.Join(n.folder, "volume-"+n.installation().hosts()[index].name)
}

// LimitVolume gives a host a volume of a size such as 32m, or grows the one that it has given.
func (n *Network) LimitVolume(index int, size string) {
	folder, options := n.write("volume-"+n.installation().hosts()[index].name, nil), "mode=777,size="+size
	if exec.Command("mountpoint", "-q", folder).Run() == nil {
		options += ",remount"
	} else {
		n.t.Cleanup(func() { require.NoError(n.t, exec.Command("umount", "--lazy", folder).Run()) })
	}
	require.NoError(n.t, exec.Command("mount", "-t", "tmpfs", "-o", options, "tmpfs", folder).Run())
}

// FillVolume leaves no space on a volume that LimitVolume has given, until free is called.
func (n *Network) FillVolume(index int) (free func()) {
	filler := filepath.Join(n.Volume(index), "filler")
	assert.ErrorIs(n.t, os.WriteFile(filler, make([]byte, 128<<20), 0o600), syscall.ENOSPC)
	return func() { require.NoError(n.t, os.Remove(filler)) }
}

// LoseVolume stops a host, and empties its volume.
func (n *Network) LoseVolume(index int) {
	n.Stop(n.installation().hosts()[index].name)
	require.NoError(n.t, os.RemoveAll(n.Volume(index)))
}

// Probe runs the readiness probe of a host, which must have one that is a command.
func (n *Network) Probe(index int) Result {
	output, err := n.API.pods[n.installation().hosts()[index].name].probe().CombinedOutput()
	return Result{Passed: err == nil, Message: string(output), Log: string(output)}
}

// inside is a command in a server's container.
func (c *Container) inside(command []string) *exec.Cmd {
	pid := strconv.Itoa(c.command.Process.Pid)
	return exec.Command("nsenter", slices.Concat([]string{"--target", pid, "--all", "--root", "--wd", "--setuid", "101", "--setgid", "101", "/bin/env", "-i",
		"PATH=/usr/bin:/bin", "PULUMI_PROBE_PASSWORD=password-of-analytics-jobs"}, command)...)
}

// AwaitCopyOfUsers runs a host's probe until the copy of the SQL users that it keeps has some text.
func (n *Network) AwaitCopyOfUsers(index int, text string) {
	n.t.Helper()
	n.await(func() bool {
		n.Probe(index)
		kept, _ := os.ReadFile(filepath.Join(n.Volume(index), "pulumi-sql-users.txt"))
		return strings.Contains(strings.ReplaceAll(string(kept), `\/`, "/"), text)
	}, func() string { return text })
}

// LoseKeeper gives Keeper an empty volume.
func (n *Network) LoseKeeper() {
	n.Kill("keeper")
	require.NoError(n.t, os.RemoveAll(filepath.Join(n.folder, "volume-keeper")))
	n.StartKeeper()
}

// isServing is a readiness probe. A server opens its ports before it has loaded its tables, and answers only afterwards.
func (n *Network) isServing(h host) bool {
	if n.Version == Newest {
		return strings.Contains(n.servers[h.name].Log(), "Ready for connections")
	}
	if n.installation().Configuration.Clusters[0].Secure == "yes" {
		return n.accepts(h.address + ":9440")
	}
	response, err := n.client().Get("http://" + h.address + ":8123/ping")
	return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
}

func (n *Network) await(condition func() bool, explain func() string) {
	n.t.Helper()
	for deadline := time.Now().Add(patience); !condition(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			require.FailNow(n.t, "waited in vain", explain())
		}
	}
}

// Kill ends one host, or keeper.
func (n *Network) Kill(name string) { n.servers[name].Kill() }

// Wipe kills the servers and Keeper, and empties their volumes.
func (n *Network) Wipe() {
	for _, server := range n.servers {
		server.Kill()
	}
	volumes, err := filepath.Glob(filepath.Join(n.folder, "volume-*"))
	require.NoError(n.t, err)
	for _, volume := range volumes {
		require.NoError(n.t, os.RemoveAll(volume))
	}
	clear(n.servers)
	n.API.change(func() { clear(n.API.pods) })
	n.kubernetes().Remove(live.Leases, "obs", "analytics-clickhouse")
	n.Forget("ConfigMap chi-analytics-common-configd")
	n.Forget("ConfigMap chi-analytics-common-usersd")
}

// Deliver gives the running servers the files of the inputs that were rendered last, as the operator and kubelet would.
func (n *Network) Deliver() {
	config, users := n.sharedFiles()
	if n.Version == Newest {
		// The stand-in has no logins, so it would be none of the users that this file keeps the backups to.
		if text, isThere := config["pulumi-storage.xml"]; isThere {
			config["pulumi-storage.xml"] = regexp.MustCompile(`<user>\w+</user>`).ReplaceAllString(text, "")
		}
	}
	for folder, files := range map[string]map[string]string{"config.d": config, "users.d": users} {
		entries, err := os.ReadDir(n.write(folder, files))
		require.NoError(n.t, err)
		for _, entry := range entries {
			if _, stays := files[entry.Name()]; !stays {
				require.NoError(n.t, os.Remove(filepath.Join(n.folder, folder, entry.Name())))
			}
		}
		n.ConfigMap("chi-analytics-common-"+strings.ReplaceAll(folder, ".", ""), files)
	}
	for _, h := range n.installation().hosts() {
		n.write("conf.d-"+h.name, map[string]string{"chop-generated-hostname-ports.xml": n.installation().portsFile()})
	}
	// A server reads a copy, which its start script keeps up to date for as long as the files are for its pod.
	for name, server := range n.servers {
		if name == "keeper" || server.HasEnded() {
			continue
		}
		n.await(func() bool {
			return server.HasEnded() || server.hasCopied("config.d", config) && server.hasCopied("users.d", users)
		}, server.Log)
	}
}

func (c *Container) hasCopied(folder string, files map[string]string) bool {
	for _, name := range slices.Concat([]string{"pulumi-pod.txt"}, slices.Collect(maps.Keys(files))) {
		if name != "pulumi-pod.txt" && !strings.HasSuffix(name, ".xml") {
			continue
		}
		if text, _ := os.ReadFile(filepath.Join(c.folder, "shm/pulumi/etc", folder, name)); string(text) != files[name] {
			return name == "pulumi-pod.txt" && len(text) > 0
		}
	}
	entries, _ := os.ReadDir(filepath.Join(c.folder, "shm/pulumi/etc", folder))
	return len(slices.DeleteFunc(entries, func(e os.DirEntry) bool { return strings.HasPrefix(e.Name(), "~") })) == len(files)
}

// StartKeeper starts one member, unless it is running.
func (n *Network) StartKeeper() {
	if n.servers["keeper"] != nil && !n.servers["keeper"].HasEnded() {
		return
	}
	keeper := n.start("keeper", keeperAddress, corev1.PodSpec{}, corev1.Container{Image: "clickhouse-keeper:" + Default, Command: []string{"clickhouse-keeper"}},
		func(l *launch) { l.mounts["/var/lib/clickhouse-keeper"] = n.write("volume-keeper", nil) })
	n.servers["keeper"] = keeper
	n.await(func() bool {
		response, err := n.client().Get("http://" + keeperAddress + ":9182/ready")
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	}, keeper.Log)
}

func (n *Network) client() *http.Client {
	return &http.Client{Transport: &http.Transport{DialContext: n.dial, DisableKeepAlives: true, TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}}
}

// Query asks the first host as admin. It must answer.
func (n *Network) Query(sql string) string {
	n.t.Helper()
	answer, err := n.Ask(0, sql)
	require.NoError(n.t, err, sql)
	return answer
}

// Ask asks one host as admin.
func (n *Network) Ask(index int, sql string) (string, error) {
	return n.AskAs("admin", "password-of-analytics-user-admin", index, sql)
}

// AskAs asks one host as some user. The newest engine checks no login.
func (n *Network) AskAs(user, password string, index int, sql string) (string, error) {
	h := n.installation().hosts()[index]
	if n.Version == Newest {
		result := n.startJob("client", corev1.PodSpec{}, corev1.Container{
			Image: "clickhouse-server:" + Newest, Command: []string{"clickhouse-client", "--host", h.name, "--query", sql},
		}, nil).Wait()
		return answer(result.Passed, result.Log)
	}
	address := "http://" + h.address + ":8123"
	if n.installation().Configuration.Clusters[0].Secure == "yes" {
		address = "https://" + h.address + ":8443"
	}
	request, err := http.NewRequest(http.MethodPost, address+"/?wait_end_of_query=1", strings.NewReader(sql))
	require.NoError(n.t, err)
	request.SetBasicAuth(user, password)
	response, err := n.client().Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	return answer(err == nil && response.StatusCode == http.StatusOK, string(text))
}

func answer(isGood bool, text string) (string, error) {
	if !isGood {
		return "", errors.New(text)
	}
	return strings.TrimSpace(text), nil
}

// AwaitAnswer asks the first host until it answers as wanted.
func (n *Network) AwaitAnswer(want, sql string) {
	n.t.Helper()
	n.await(func() bool {
		got, _ := n.Ask(0, sql)
		return got == want
	}, func() string { return sql })
}

// AwaitLog waits until the container has printed text that many times. It must not end first.
func (c *Container) AwaitLog(text string, times int) {
	c.n.t.Helper()
	c.n.await(func() bool { return c.HasEnded() || strings.Count(c.Log(), text) >= times }, c.Log)
	require.False(c.n.t, c.HasEnded(), c.Log())
}

// MergedConfiguration is what the first host has made of its files. It keeps that on its volume.
func (n *Network) MergedConfiguration() string {
	return n.read(n.Volume(0) + "/preprocessed_configs/config.xml")
}

// ServerLog is what the first host has printed.
func (n *Network) ServerLog() string { return n.servers[n.installation().hosts()[0].name].Log() }

// FlushLogs has the first host write its system logs. It does not wait for one that the server keeps failing to create.
func (n *Network) FlushLogs() (err error) {
	flushed := make(chan error, 1)
	go func() {
		_, err := n.Ask(0, "SYSTEM FLUSH LOGS")
		flushed <- err
	}()
	n.await(func() bool {
		select {
		case err = <-flushed:
			return true
		default:
			err = errors.New(n.ServerLog())
			return logFailure.MatchString(err.Error())
		}
	}, n.ServerLog)
	return err
}

var logFailure = regexp.MustCompile(`<Error> .*SystemLog`)
