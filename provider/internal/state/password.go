package state

import (
	"crypto/rand"

	"github.com/pulumi/pulumi/sdk/v3/go/property"
)

// password is a generated password. It stays the same until its revision changes.
var password = storedValue{id: "password", input: "revision", output: "value", generate: newPassword}

// The operator and many applications put a password into a URL unescaped.
const alphanumerics = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"

func newPassword(property.Map) property.Value {
	var text []byte
	for random := make([]byte, 1); len(text) < 32; {
		_, _ = rand.Read(random) // it never fails
		if n := int(random[0] % 64); n < len(alphanumerics) {
			text = append(text, alphanumerics[n])
		}
	}
	return property.New(string(text)).WithSecret(true)
}
