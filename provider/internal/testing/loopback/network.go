// Package loopback runs real ClickHouse servers and the Jobs' programs in tests, with no Kubernetes.
//
// Each test has a network of its own with no route out, and each pod is a container of one of the lab's images. So a program finds
// the same paths, names and ports as in a cluster. That needs root and `make tools`: without LOOPBACK, the tests are skipped.
package loopback

import (
	"bytes"
	"context"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/fakekube"
)

// The versions that can run here. Newest is an engine with no server, behind a stand-in: see tests/lab/newest.
const (
	Default = "25.8.2"
	Older   = "24.8.4"
	Newest  = "26.11.1"
)

// TwoReplicas is the inputs of the least cluster that replicates.
const TwoReplicas = `{replicas: 2, keeper: {replicas: 1, version: "` + Default + `"}}`

// PlainTables are inputs that let a test make tables on one replica.
const PlainTables = `{allowUnreplicatedTables: true}`

// gateway is the address of the test itself and of MinIO.
const gateway = "10.0.0.1"

// Network is one test's network, with the cluster analytics of the namespace obs in it.
type Network struct {
	Version string
	// API stands in for Kubernetes.
	API *API

	t         testing.TB
	folder    string
	namespace *namespace
	// inputs are those of the cluster, and plugin is the Kubernetes API as the plugin sees it.
	inputs      resource.PropertyMap
	revision    string
	plugin      *fakekube.API
	objects     map[string]map[string]any
	servers     map[string]*Container
	containers  int
	storeScheme string
	// secretFolders lists, by Secret, the folders that it is mounted from.
	secretFolders map[string][]string
	// meddle is set while a Step runs that a test meddles with.
	meddle atomic.Pointer[meddler]
	// restarting is held while a pod that a Step has deleted is made again.
	restarting sync.Mutex
	backedUpAt time.Time
	// created has the container of each Job that a Step has created, by the Job's name. Its pod has the same name.
	created  sync.Map
	runsJobs atomic.Bool
	// asked has every call that BreakEachCheck has recorded.
	asked string
}

// Slow leaves a test to the full run. It is for those that wait, as for a session of Keeper to end.
func Slow(t *testing.T) {
	if testing.Short() {
		t.Skip("a slow scenario: run make test-loopback")
	}
}

// Servers runs a test on each real server.
func Servers(t *testing.T, test func(t *testing.T, n *Network)) { On(t, test, Older, Default) }

// Engines runs a test on each real server, and on the newest engine.
func Engines(t *testing.T, test func(t *testing.T, n *Network)) { On(t, test, Older, Default, Newest) }

// On runs a test on each of those versions, in parallel. The short run takes only the default version, if that is among them.
func On(t *testing.T, test func(t *testing.T, n *Network), versions ...string) {
	if os.Getenv("LOOPBACK") == "" {
		t.Skip("run this with make test")
	}
	t.Parallel()
	if testing.Short() && slices.Contains(versions, Default) {
		versions = []string{Default}
	}
	for _, version := range versions {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			test(t, newNetwork(t, version))
		})
	}
}

// ForBenchmark returns a network of the default version.
func ForBenchmark(b *testing.B) *Network {
	if os.Getenv("LOOPBACK") == "" {
		b.Skip("run this with make bench")
	}
	return newNetwork(b, Default)
}

func newNetwork(t testing.TB, version string) *Network {
	// The folders of t.TempDir are named after the test, and a comma would break a mount's options.
	folder, err := os.MkdirTemp("", "loopback") //nolint:usetesting
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, os.RemoveAll(folder)) })
	n := &Network{Version: version, storeScheme: "http", t: t, folder: folder, objects: map[string]map[string]any{}, servers: map[string]*Container{}}
	n.namespace, n.secretFolders = newNamespace(t), map[string][]string{}
	n.command("link set lo up\nlink add bridge address 02:00:00:00:00:01 type bridge\nlink set bridge up\naddress add "+gateway+"/24 dev bridge\n",
		"bash", "-c", `source "$LOOPBACK/env.sh" && use_debian && ip -batch -`)
	n.API = &API{n: n, answers: map[string]func(*http.Request) any{}, pods: map[string]*pod{}}
	return n
}

// command runs a program of this machine inside the network. It must succeed.
func (n *Network) command(input string, args ...string) string {
	n.t.Helper()
	command := exec.Command(args[0], args[1:]...)
	command.Stdin = strings.NewReader(input)
	output, err := n.inNetwork(command, "MC_HOST_store="+n.storeScheme+"://"+minioLogin+"@"+minioAddress, "MC_CONFIG_DIR="+n.folder+"/mc", "MC_INSECURE=true")
	require.NoError(n.t, err, output)
	return output
}

// Application runs a script in a folder of files, with dbt and clickhouse-migrations on its PATH, and returns what it has printed.
func (n *Network) Application(files map[string]string, script string, variables ...string) (string, error) {
	command := exec.Command("sh", "-c", script)
	command.Dir = n.write("application", files)
	return n.inNetwork(command, append(variables, "HOME="+command.Dir, "PATH="+os.Getenv("LAB_CACHE")+"/applications/bin:"+os.Getenv("PATH"))...)
}

func (n *Network) inNetwork(command *exec.Cmd, variables ...string) (string, error) {
	var output bytes.Buffer
	command.Stdout, command.Stderr = &output, &output
	command.Env = slices.Concat(os.Environ(), variables, []string{"HTTP_PROXY=", "http_proxy=", "HTTPS_PROXY=", "https_proxy="})
	require.NoError(n.t, n.namespace.do(command.Start))
	err := command.Wait()
	return output.String(), err
}

func (n *Network) dial(_ context.Context, network, address string) (conn net.Conn, err error) {
	err = n.namespace.do(func() error {
		conn, err = net.DialTimeout(network, address, time.Second)
		return err
	})
	return conn, err
}

func (n *Network) accepts(address string) bool {
	conn, err := n.dial(n.t.Context(), "tcp", address)
	return err == nil && conn.Close() == nil
}

// write makes files that a container's user can read, and returns their folder.
func (n *Network) write(folder string, files map[string]string) string {
	folder = filepath.Join(n.folder, folder)
	require.NoError(n.t, os.MkdirAll(folder, 0o755))
	require.NoError(n.t, os.Chmod(folder, 0o777))
	for name, text := range files {
		path := filepath.Join(folder, name)
		require.NoError(n.t, os.MkdirAll(filepath.Dir(path), 0o755))
		// A running server must never read half a file.
		require.NoError(n.t, os.WriteFile(path+".new", []byte(text), 0o755))
		require.NoError(n.t, os.Rename(path+".new", path))
	}
	return folder
}

func (n *Network) read(path string) string {
	text, err := os.ReadFile(path)
	require.NoError(n.t, err)
	return string(text)
}
