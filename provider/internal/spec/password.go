package spec

import (
	"errors"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pulumi/pulumi-go-provider/infer"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// Password is text that, unlike other inputs, keeps its leading and trailing spaces.
type Password string

// PasswordKind says where a user's password comes from.
type PasswordKind string

// Each kind but the first is named after its input.
const (
	GeneratedPassword PasswordKind = ""
	GivenPassword     PasswordKind = "password"
	HashedPassword    PasswordKind = "passwordSha256Hex"
	MountedPassword   PasswordKind = "passwordSecretRef"
	SourcedPassword   PasswordKind = "passwordSource"
)

// HasPlaintext reports whether this package has the password itself, and so can publish it.
func (k PasswordKind) HasPlaintext() bool { return k != HashedPassword && k != MountedPassword }

// Cleaned drops the byte-order mark and line end that a file adds, and checks the password. The error never repeats the password.
func (p Password) Cleaned() (Password, error) {
	text := strings.TrimRight(strings.TrimPrefix(string(p), "\uFEFF"), "\r\n")
	switch length := utf8.RuneCountInString(text); {
	case !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl):
		return "", errors.New("holds a line break, a control character or bytes that are not UTF-8")
	case length < 8:
		return "", errors.New("is too short")
	case length > 256:
		return "", errors.New("is too long")
	}
	return Password(text), nil
}

// PasswordRemedy follows the error of Cleaned.
const PasswordRemedy rule.Public = "Use one line of 8 to 256 characters."

var sha256Hex = regexp.MustCompile(`^[0-9a-f]{64}$`)

// aroundHash is what sha256sum and editors add to a hash. passwords.sh has the same rule for a hash in a Secret.
var aroundHash = strings.NewReplacer(" ", "", "\t", "", "\r", "", "\n", "", "-", "", "*", "", "\uFEFF", "")

// emptyHashes are the hashes of "" and of a newline, which a script gets from an unset variable with printf and with echo.
var emptyHashes = map[string]bool{
	"e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855": true,
	"01ba4719c80b6fe911b091a7c05124b64eeece964e09c058ef8f9805daca546b": true,
}

// checkPassword returns the kind that is given.
func (l *Login) checkPassword(check *rule.Check, path rule.Path) PasswordKind {
	kind := GeneratedPassword
	for _, other := range []PasswordKind{GivenPassword, HashedPassword, MountedPassword, SourcedPassword} {
		switch at := path.Key(string(other)); {
		case !check.Given.Has(at):
		case kind != GeneratedPassword:
			check.OnKey(at).Refuse("is a second password beside %s. Keep one of them.", rule.Public(kind))
		default:
			kind = other
		}
	}
	switch at := path.Key(string(kind)); kind {
	case GivenPassword:
		var err error
		if l.Password, err = l.Password.Cleaned(); err != nil {
			check.On(at).Refuse("%s. %s", rule.Public(err.Error()), PasswordRemedy)
		}
	case HashedPassword:
		l.PasswordSHA256Hex = strings.ToLower(aroundHash.Replace(l.PasswordSHA256Hex))
		if !sha256Hex.MatchString(l.PasswordSHA256Hex) {
			check.On(at).Refuse(`is not a SHA-256 hash. Write the 64 hex digits of printf %%s "$password" | sha256sum.`)
		} else if emptyHashes[l.PasswordSHA256Hex] {
			check.On(at).Refuse("is the hash of an empty password. Check what was hashed.")
		}
	}
	return kind
}

// PasswordSecretRef is a password that the servers read for themselves.
type PasswordSecretRef struct {
	Name   string `pulumi:"name"`
	Key    string `pulumi:"key"`
	SHA256 bool   `pulumi:"sha256,optional"`
}

// Annotate declares descriptions and defaults.
func (r *PasswordSecretRef) Annotate(a infer.Annotator) {
	a.Describe(r, "A password in a Secret in the cluster's namespace. It is never stored in the stack: each server reads it at startup.")
	a.Describe(&r.Name, "The Secret's name.")
	a.Describe(&r.Key, "The key in the Secret.")
	a.Describe(&r.SHA256, "Set this if the key holds the password's SHA-256 hash in hex, instead of the password.")
	a.SetDefault(&r.SHA256, false)
}

const passwordSecretRefDescription = "Has the servers read the password from a Secret in the cluster's namespace, so that it is never stored in the stack. " +
	"Adding or removing this, or changing `passwordRevision` with it, restarts the servers."

// PasswordSource is a password that Pulumi reads.
type PasswordSource struct {
	Name      string `pulumi:"name"`
	Key       string `pulumi:"key"`
	Namespace string `pulumi:"namespace,optional"`
}

// Annotate declares descriptions.
func (s *PasswordSource) Annotate(a infer.Annotator) {
	a.Describe(s, "A password in a Secret. It is read at every `pulumi up`, and kept in the stack as a secret.")
	a.Describe(&s.Name, "The Secret's name.")
	a.Describe(&s.Key, "The key in the Secret.")
	a.Describe(&s.Namespace, "The Secret's namespace. Default: the namespace of the connection Secret.")
}

func checkSecretKey(check *rule.Check, path rule.Path, name, key string) {
	checkDNSName(check, path.Key("name"), name)
	if !secretKeyName.MatchString(key) {
		check.On(path.Key("key")).Refuse("%q is not a Secret's key. Use letters, digits, dashes, dots and underscores.", key)
	}
}
