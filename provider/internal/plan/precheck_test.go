package plan_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

func assertStops(t *testing.T, p plan.Plan, isFinal bool, words string) {
	t.Helper()
	require.NotNil(t, p.WaitsFor)
	assert.Contains(t, p.WaitsFor.What, words)
	assert.Equal(t, isFinal, p.WaitsFor.IsFinal)
}

func TestAClusterTakesNoNameThatIsInUse(t *testing.T) {
	withUsers := func(users, files spec.Shape) *catalog.Installation {
		return spec.As[*catalog.Installation](spec.Shape{"spec": spec.Shape{"configuration": spec.Shape{"users": users, "files": files}}})
	}
	theirs := withUsers(spec.Shape{"admin/password": "a"}, nil)
	ours := withUsers(spec.Shape{spec.JobsUser + "/profile": "a"}, spec.Shape{"users.d/pulumi-user-app.xml": "<log_comment>owner=shop/prod/app 1</log_comment>"})

	assert.True(t, plan.Names{}.AreFree(nil).IsDone())
	assertStops(t, plan.Names{}.AreFree(theirs), true, "adoptExisting: true")
	assert.True(t, plan.Names{Adopts: true}.AreFree(theirs).IsDone())
	assert.True(t, plan.Names{Users: []string{"admin"}}.AreFree(ours).IsDone())
	assertStops(t, plan.Names{Users: []string{"admin", "app"}}.AreFree(ours), true, "app belongs to a ClickHouseUser")
}

func TestAUserTakesNoNameThatIsInUse(t *testing.T) {
	type answers = []catalog.Answer[bool]
	assert.True(t, plan.UserNameIsFree("", "ours", nil).IsDone())
	assert.True(t, plan.UserNameIsFree("ours", "ours", answers{{Host: "a"}}).IsDone())
	assertStops(t, plan.UserNameIsFree("theirs", "ours", nil), true, "belongs to the ClickHouseUser theirs")
	assertStops(t, plan.UserNameIsFree("", "ours", answers{{Host: "a"}, {Host: "b", Value: true}}), true, "made by SQL")
	assertStops(t, plan.UserNameIsFree("", "ours", answers{{Host: "a"}, {Host: "b", Err: errors.New("no route")}}), false, "users on b")
}

func TestACertificateMustNameEachHost(t *testing.T) {
	secret := func(data map[string]string) *corev1.Secret {
		s := &corev1.Secret{Data: map[string][]byte{}}
		for key, text := range data {
			s.Data[key] = []byte(text)
		}
		return s
	}
	wanted := plan.WantedCertificate{Secret: "certificate", Hosts: []string{"host-0", "host-1"}}
	assertStops(t, wanted.IsIn(nil), false, "no Secret certificate")

	nearMisses := secret(loopback.NewCertificate(t, "host-0", "host-1.obs", "host-10", "*.obs", "*"))
	assertStops(t, wanted.IsIn(nearMisses), true, "lacks host-1")
	assertStops(t, plan.WantedCertificate{Hosts: wanted.Hosts, IsIssued: true}.IsIn(nearMisses), false, "names host-1")
	assert.True(t, plan.WantedCertificate{}.IsIn(nearMisses).IsDone())

	good := loopback.NewCertificate(t, "host-0", "HOST-1")
	for _, saved := range []string{good["tls.crt"], "\ufeff" + strings.ReplaceAll(good["tls.crt"], "\n", "\r\n"), good["tls.key"] + good["tls.crt"]} {
		s := secret(good)
		s.Data["tls.crt"] = []byte(saved)
		assert.True(t, wanted.IsIn(s).IsDone(), saved)
	}
	for _, key := range []string{"ca.crt", "tls.crt", "tls.key"} {
		s := secret(good)
		delete(s.Data, key)
		assertStops(t, wanted.IsIn(s), true, "has no "+key)
	}
	good["tls.crt"] = good["tls.key"]
	assertStops(t, wanted.IsIn(secret(good)), true, "cannot be read as a certificate")
}
