package server_test

import (
	"crypto/sha256"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness"
)

func TestAHashInASecretAndOneInTheInputsHaveOneRule(t *testing.T) {
	if _, err := exec.LookPath("sha256sum"); err != nil {
		t.Skip("needs a POSIX shell and sha256sum")
	}
	sum := func(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }
	good := sum("a password")
	for text, isTaken := range map[string]bool{
		good: true, strings.ToUpper(good): true, good + "  -\n": true, good + " *-\r\n": true, "\uFEFF" + good: true,
		sum(""): false, sum("\n"): false, sum("\n") + "  -\n": false, good[1:]: false, "0x" + good: false,
	} {
		err := harness.Construct(t, harness.User, harness.With(t, harness.User, harness.Tree{"passwordSha256Hex": text})).Err
		assert.Equal(t, isTaken, err == nil, "%q", text)

		script := exec.Command("sh", "-c", `. ./passwords.sh && hash_passwords echo && echo "${PULUMI_HASH_A:-}"`)
		script.Env = append(script.Environ(), "PULUMI_PASSWORDS=A:a:true:0", "PULUMI_PASSWORD_A="+text)
		output, err := script.Output()
		require.NoError(t, err)
		assert.Equal(t, isTaken, strings.Contains(string(output), "<password_sha256_hex>"), "%q", text)
		assert.Equal(t, isTaken, strings.Contains(string(output), good), "%q", text)
	}
}
