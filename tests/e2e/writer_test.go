package e2e

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// writer inserts 1, 2, 3 and so on into default.events through the Service. It opens a connection for each, and tries none again.
type writer struct {
	site
	pod string
}

// addresses is a command that prints what DNS has for the Service of the namespace $1.
const addresses = `nslookup -type=a clickhouse-analytics.$1.svc.cluster.local 2>/dev/null | sed -n '/^Name:/,$s/^Address: //p'`

// With an empty folder of CAs, wget does not spend most of its time on loading the system's.
const post = `wget -O- --tries 1 --timeout 90 --content-on-error --no-check-certificate --ca-directory /var/log/clickhouse-server ` +
	`--header "X-ClickHouse-User: admin" --header "X-ClickHouse-Key: $CLICKHOUSE_PASSWORD"`

// Each insert goes to one address. Most clients would try the others too, and so hide a host that refuses.
const writerLoop = `n=0
	touch /tmp/acknowledged /tmp/failed
	until [ -e /tmp/stop ]; do
		sleep "$0"
		[ ! -e /tmp/hold ] || { touch /tmp/held; continue; }
		n=$((n + 1))
		if why=$(` + post + ` --post-data "INSERT INTO default.events VALUES ($n)" "https://$(` + addresses + ` | shuf -n 1):8443/" 2>&1); then
			echo $n >>/tmp/acknowledged
		else
			echo "$(date +%T) $why" >>/tmp/failed
		fi
	done`

// startWriter uses TLS, which every cluster that it writes to must have. It pauses for that many seconds between inserts.
func (s site) startWriter(pause string) writer {
	w := writer{s, s.client()}
	loop := s.command("exec", w.pod, "--", "sh", "-c", writerLoop, pause, s.namespace)
	require.NoError(s.t, loop.Start())
	s.t.Cleanup(func() {
		w.shell("touch /tmp/stop")
		_ = loop.Wait() // the checks are on what it wrote down
	})
	return w
}

func (w writer) shell(script string) string {
	w.t.Helper()
	return w.kubectl("exec", w.pod, "--", "sh", "-c", script)
}

func (w writer) on(host string) login {
	return login{w.site, w.pod, []string{"--host", host, "--secure", "--accept-invalid-certificate"}}
}

// whileInStep holds the inserts for a fault, once every host has every row. Otherwise the last ones might have no second copy.
func (w writer) whileInStep(fault func()) {
	w.shell("rm -f /tmp/held; touch /tmp/hold; until [ -e /tmp/held ]; do sleep 0.2; done")
	for _, host := range w.serving() {
		w.on(host).answers("", "SYSTEM SYNC REPLICA default.events LIGHTWEIGHT")
	}
	fault()
	w.shell("rm /tmp/hold")
}

// failures returns those since the last call.
func (w writer) failures() string { return w.shell("cat /tmp/failed; : >/tmp/failed") }

// everyHostHasItsRows checks that the Service has that many hosts, and that each has every acknowledged row once.
func (w writer) everyHostHasItsRows(hosts int) {
	w.t.Helper()
	w.shell(`seen=$(wc -l </tmp/acknowledged); for _ in $(seq 600); do [ $(wc -l </tmp/acknowledged) = $seen ] || exit 0; sleep 0.2; done; exit 1`)
	acknowledged := strings.Join(strings.Fields(w.shell("cat /tmp/acknowledged")), ",")
	serving := w.serving()
	require.Len(w.t, serving, hosts)
	for _, host := range serving {
		// After Keeper was away, a table is read-only until its host has a new session.
		require.EventuallyWithT(w.t, func(t *assert.CollectT) {
			_, err := w.on(host).ask("SYSTEM SYNC REPLICA default.events LIGHTWEIGHT")
			assert.NoError(t, err)
		}, 2*time.Minute, time.Second)
		w.on(host).answers("[]\t0", "SELECT arrayFilter(n -> NOT has(found, n), ["+acknowledged+"]), length(found) - arrayUniq(found) FROM (SELECT groupArray(n) AS found FROM default.events)")
	}
}

// serving lists the hosts that are behind the Service.
func (s site) serving() (hosts []string) {
	s.t.Helper()
	for pod := range strings.FieldsSeq(s.kubectl("get", "endpointslices", "--selector", "kubernetes.io/service-name=clickhouse-analytics",
		"-o", "jsonpath={.items[*].endpoints[?(@.conditions.ready==true)].targetRef.name}")) {
		hosts = append(hosts, strings.TrimSuffix(pod, "-0"))
	}
	slices.Sort(hosts)
	return hosts
}

func host(replica int) string { return fmt.Sprint("chi-analytics-cluster-0-", replica) }

// loseVolume does what the manual says to a host whose disk has gone.
func (s site) loseVolume(host string) {
	s.t.Helper()
	s.kubectl("delete", "pvc", "data-"+host+"-0", "--wait=false")
	s.kubectl("delete", "pod", host+"-0", "--ignore-not-found")
	s.kubectl("wait", "pvc", "data-"+host+"-0", "--for=delete", "--timeout=2m")
}

// loseKeeper takes the volume of a Keeper's only member.
func (s site) loseKeeper() {
	s.t.Helper()
	claim := s.list("pvc", "{.metadata.name}", "--selector", "clickhouse-keeper.altinity.com/chk")
	require.Len(s.t, claim, 1)
	s.kubectl("delete", "pvc", claim[0], "--wait=false")
	s.kubectl("delete", "pod", firstMember)
	s.kubectl("wait", "pvc", claim[0], "--for=delete", "--timeout=2m")
}

// stop ends a host's server, and keeps Kubernetes from starting it again.
func (s site) stop(host string) {
	s.t.Helper()
	s.kubectl("scale", "statefulset", host, "--replicas", "0")
	s.kubectl("wait", "pod", host+"-0", "--for=delete", "--timeout=2m")
}

const emptyingPod = `{"spec": {
	"securityContext": {"runAsNonRoot": true, "runAsUser": 101, "fsGroup": 101, "seccompProfile": {"type": "RuntimeDefault"}},
	"volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": %q}}],
	"containers": [{"name": "empty", "image": "clickhouse/clickhouse-server:` + version + `", "command": ["sh", "-c", "rm -rf /data/*"],
		"securityContext": {"allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}},
		"volumeMounts": [{"name": "data", "mountPath": "/data"}]}]}}`

// emptyVolume restarts a host on the same claim, with no files. The server has to be down meanwhile. It writes its system logs as
// it stops, and would not start again on that half of a database.
func (s site) emptyVolume(host string) {
	s.t.Helper()
	s.stop(host)
	s.kubectl("run", "empty", "--restart", "Never", "--image", "replaced", "--overrides", fmt.Sprintf(emptyingPod, "data-"+host+"-0"))
	s.kubectl("wait", "pod", "empty", "--for=jsonpath={.status.phase}=Succeeded", "--timeout=2m")
	s.kubectl("delete", "pod", "empty")
	s.kubectl("scale", "statefulset", host, "--replicas", "1")
}
