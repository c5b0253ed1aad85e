package loopback

import (
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
)

const (
	keeperAddress = "10.0.0.2"
	// patience is a limit on waits that should take a second or two, on a machine that may be busy.
	patience = 2 * time.Minute
)

// Up renders the cluster and starts its servers.
func (n *Network) Up(inputs ...string) {
	n.t.Helper()
	n.Cluster(inputs...)
	n.Restart()
}

// Restart gives each host a new pod on its old volume, and waits until all answer.
func (n *Network) Restart() {
	n.t.Helper()
	require.NoError(n.t, n.TryRestart())
}

// TryRestart is Restart for servers that may not start. The error has the log of one that did not.
func (n *Network) TryRestart() error {
	i := n.installation()
	if i.Configuration.Zookeeper != nil {
		n.StartKeeper()
	}
	for _, h := range i.hosts() {
		if n.servers[h.name] != nil {
			n.Kill(h.name)
		}
	}
	n.Deliver()
	n.API.pod = n.ServerPod()
	for _, h := range i.hosts() {
		n.servers[h.name] = n.start(h.name+"-0", h.address, n.API.pod, n.API.pod.Containers[0], func(l *launch) {
			l.env["CLICKHOUSE_INTERNODE_CLUSTER_SECRET"] = "cluster secret"
			l.mounts["/var/lib/clickhouse"] = n.write("volume-"+h.name, nil)
			l.mounts["/etc/clickhouse-server/conf.d"] = n.write("conf.d-"+h.name, map[string]string{"chop-generated-host.xml": i.ownFile(h)})
			for _, folder := range []string{"config.d", "users.d"} {
				l.mounts["/etc/clickhouse-server/"+folder] = filepath.Join(n.folder, folder)
			}
		})
	}
	for _, h := range i.hosts() {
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
	for name, server := range n.servers {
		server.Kill()
		require.NoError(n.t, os.RemoveAll(filepath.Join(n.folder, "volume-"+name)))
	}
	clear(n.servers)
	n.Forget("ConfigMap chi-analytics-common-configd")
	n.Forget("ConfigMap chi-analytics-common-usersd")
}

// Deliver gives the running servers the files of the inputs that were rendered last, as the operator and kubelet would.
func (n *Network) Deliver() {
	config, users := n.sharedFiles()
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
}

// StartKeeper starts one member, unless it is running.
func (n *Network) StartKeeper() {
	if n.servers["keeper"] != nil {
		return
	}
	keeper := n.start("keeper", keeperAddress, corev1.PodSpec{}, corev1.Container{Image: "clickhouse-keeper:" + Default, Command: []string{"clickhouse-keeper"}})
	n.servers["keeper"] = keeper
	n.await(func() bool {
		response, err := n.client().Get("http://" + keeperAddress + ":9182/ready")
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	}, keeper.Log)
}

func (n *Network) client() *http.Client {
	return &http.Client{Transport: &http.Transport{DialContext: n.dial, DisableKeepAlives: true}}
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
	h := n.installation().hosts()[index]
	if n.Version == Newest {
		result := n.startJob("client", corev1.PodSpec{}, corev1.Container{
			Image: "clickhouse-server:" + Newest, Command: []string{"clickhouse-client", "--host", h.name, "--query", sql},
		}, nil).Wait()
		return answer(result.Passed, result.Log)
	}
	request, err := http.NewRequest(http.MethodPost, "http://"+h.address+":8123/?wait_end_of_query=1", strings.NewReader(sql))
	require.NoError(n.t, err)
	request.SetBasicAuth("admin", "password-of-analytics-user-admin")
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
