package rule_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

func TestASetTouchesWhatIsInsideAMemberOrAroundOne(t *testing.T) {
	var set rule.Set
	set.Add(rule.Path("users").Index(1).Key("settings"))
	for path, touches := range map[rule.Path]bool{
		"users": true, "users[1]": true, "users[1].settings": true, `users[1].settings["a/b"]`: true,
		"users[0]": false, "users[1].name": false, "users[1].settingsMore": false, "user": false,
	} {
		assert.Equal(t, touches, set.Touches(path), path)
	}
}

func TestARuleWaitsForAnUnknownAndHidesASecret(t *testing.T) {
	var check rule.Check
	check.Unknown.Add("later")
	check.Secret.Add("password")
	check.On("name", "later").Refuse("is not known yet")
	require.NoError(t, check.Err())

	check.On("name", "password").Refuse("%q is not %s", "canary", rule.Public("ours"))
	check.On("other", "name").Refuse("follows from the first problem")
	require.EqualError(t, check.Err(), "name: [secret] is not ours")
}
