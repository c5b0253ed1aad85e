package loopback

import (
	"encoding/json"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness"
)

const (
	minioAddress = gateway + ":9900"
	minioLogin   = "loopback:loopback-password"
	// KeyID is the login of the cluster. No message may repeat it.
	KeyID = "canary-key"
	// Store is the input for the bucket that StartStore makes.
	Store = `{objectStore: {bucket: bucket, endpoint: "http://` + minioAddress + `", auth: {secretRef: {name: keys}}}}`
	// BucketURL is that bucket's address.
	BucketURL = "http://" + minioAddress + "/bucket"
)

// StartStore starts MinIO with one bucket, and puts keys for it in the Secret that Store names.
func (n *Network) StartStore() { n.startStore() }

// PrivateStore is the input for the bucket that StartPrivateStore makes. Only the name with the bucket in it has an address.
const PrivateStore = `{objectStore: {bucket: bucket, endpoint: "https://s3.test:9900", addressing: virtualHosted,
	ca: {secretName: store-ca, key: root.pem}, auth: {secretRef: {name: keys}}}}`

// StartPrivateStore is StartStore over TLS, with a CA of its own in the Secret that PrivateStore names.
func (n *Network) StartPrivateStore() {
	issued := NewIssuer(n.t).Issue("bucket.s3.test")
	n.Secret("store-ca", map[string]string{"root.pem": issued["ca.crt"]})
	n.write("certificates", map[string]string{"public.crt": issued["tls.crt"], "private.key": issued["tls.key"]})
	n.storeScheme = "https"
	n.startStore("MINIO_DOMAIN=s3.test")
}

func (n *Network) startStore(env ...string) {
	user, password, _ := strings.Cut(minioLogin, ":")
	minio := exec.Command("minio", "server", "--address", minioAddress, "--certs-dir", n.folder+"/certificates", n.folder+"/minio")
	minio.Env = slices.Concat(env, []string{"MINIO_ROOT_USER=" + user, "MINIO_ROOT_PASSWORD=" + password, "MINIO_BROWSER=off", "MINIO_UPDATE=off", "HOME=" + n.folder})
	require.NoError(n.t, n.namespace.do(minio.Start))
	n.t.Cleanup(func() {
		require.NoError(n.t, minio.Process.Kill())
		require.ErrorContains(n.t, minio.Wait(), "killed")
	})
	n.await(func() bool {
		response, err := n.client().Get(n.storeScheme + "://" + minioAddress + "/minio/health/cluster")
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	}, minio.String)
	n.MC("mb", "store/bucket")
	n.RotateKeys("canary-first")
	n.UseKeys("canary-first")
	n.MC("admin", "policy", "attach", "store", "readwrite", "--user", KeyID)
}

// RotateKeys gives the login another secret key in the store, which ends the old one.
func (n *Network) RotateKeys(secretKey string) {
	n.MC("admin", "user", "add", "store", KeyID, secretKey)
}

// AllowOnlyReading takes the right to write from the cluster's login.
func (n *Network) AllowOnlyReading() {
	policy := n.write("policy", map[string]string{"read.json": `{"Version": "2012-10-17",
		"Statement": [{"Effect": "Allow", "Action": ["s3:GetObject", "s3:ListBucket"], "Resource": ["arn:aws:s3:::*"]}]}`})
	n.MC("admin", "policy", "create", "store", "reading", policy+"/read.json")
	n.MC("admin", "policy", "attach", "store", "reading", "--user", KeyID)
	n.MC("admin", "policy", "detach", "store", "readwrite", "--user", KeyID)
}

// UseKeys writes the Secret.
func (n *Network) UseKeys(secretKey string) {
	n.Secret("keys", map[string]string{"AWS_ACCESS_KEY_ID": KeyID, "AWS_SECRET_ACCESS_KEY": secretKey})
}

// MC runs MinIO's client, to which the server is `store`.
func (n *Network) MC(args ...string) string {
	n.t.Helper()
	return n.command("", append([]string{"mc"}, args...)...)
}

// PutObject writes one object of the bucket.
func (n *Network) PutObject(key, content string) {
	n.command(content, "mc", "pipe", "--quiet", "store/bucket/"+key)
}

// Objects lists the bucket's keys.
func (n *Network) Objects() []string {
	return strings.Fields(strings.ReplaceAll(n.MC("find", "store/bucket"), "store/bucket/", ""))
}

// BucketSize is the number of bytes in the bucket.
func (n *Network) BucketSize() float64 {
	var usage struct{ Size float64 }
	require.NoError(n.t, json.Unmarshal([]byte(n.MC("du", "--json", "store/bucket")), &usage))
	return usage.Size
}

// BackUp runs the CronJob's backup, with no pruning, and returns the name of the backup.
func (n *Network) BackUp(options ...Option) string {
	n.t.Helper()
	// A backup is named after its second.
	time.Sleep(time.Until(n.backedUpAt.Truncate(time.Second).Add(time.Second)))
	defer func() { n.backedUpAt = time.Now() }()
	pod := n.Pod("analytics-backup")
	result := n.startJob("analytics-backup", pod, pod.InitContainers[0], append([]Option{NoRetry, With("PATIENCE", "0")}, options...)).Wait()
	require.True(n.t, result.Passed, result.Log)
	n.t.Log(result.Log)
	return harness.Matches(`Backup (\S+) is complete`, result.Log)[0]
}

// Backups lists the complete ones in the bucket, oldest first.
func (n *Network) Backups() []string {
	return harness.Matches(`(?m)([^/]+)/\.backup$`, strings.Join(n.Objects(), "\n"))
}
