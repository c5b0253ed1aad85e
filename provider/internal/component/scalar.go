package component

import (
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

func (d *decoder) scalar(path rule.Path, v property.Value, target reflect.Value) {
	// Stack configuration hands numbers and booleans over as text, so both spellings count.
	text, isScalar := spelling(v)
	switch target.Kind() {
	case reflect.Bool:
		if b := strings.EqualFold(text, "true"); b || strings.EqualFold(text, "false") {
			target.SetBool(b)
			return
		}
		d.mismatch(path, v, "true or false")
	case reflect.Int:
		if n, err := strconv.ParseInt(text, 10, 32); err == nil {
			target.SetInt(n)
			return
		}
		d.mismatch(path, v, "a whole number below two billion")
	case reflect.Float64:
		if n, err := strconv.ParseFloat(text, 64); err == nil {
			target.SetFloat(n)
			return
		}
		d.mismatch(path, v, "a number, such as 0.1")
	default:
		if isScalar {
			d.text(path, v, text, target)
			return
		}
		d.mismatch(path, v, "text")
	}
}

func (d *decoder) text(path rule.Path, v property.Value, text string, target reflect.Value) {
	// A fractional number is refused where text is expected, because YAML has already turned a version such as 25.10 into 25.1. A quantity
	// is the exception: 0.50 and 0.5 cores are the same.
	anyNumber := target.Type() == reflect.TypeFor[spec.Quantity]()
	choices := enumValues(target)
	switch {
	case v.IsBool(), v.IsNumber() && !anyNumber && !isExact(v.AsNumber()):
		d.On(path).Refuse("%s is not text, and may not be what was typed. Quote it.", text)
	case strings.ContainsRune(text, 0):
		d.On(path).Refuse("holds a NUL character, as text saved in UTF-16 does. Save it as UTF-8.")
	case choices != nil && !slices.Contains(choices, text):
		d.On(path).Refuse("%q is not one of %s. Did you mean %s?",
			text, rule.Public(strings.Join(choices, ", ")), rule.Nearest(text, choices))
	default:
		target.SetString(text)
	}
}

func isExact(n float64) bool { return n == math.Trunc(n) && math.Abs(n) <= spec.MaxExactInteger }

func spelling(v property.Value) (string, bool) {
	switch {
	case v.IsString():
		return v.AsString(), true
	case v.IsNumber():
		return strconv.FormatFloat(v.AsNumber(), 'f', -1, 64), true
	case v.IsBool():
		return strconv.FormatBool(v.AsBool()), true
	}
	return "", false
}

func (d *decoder) mismatch(path rule.Path, v property.Value, want rule.Public) {
	found := "a file or a resource"
	switch text, isScalar := spelling(v); {
	case isScalar:
		found = strconv.Quote(text)
	case v.IsMap():
		found = "a block of keys"
	case v.IsArray():
		found = "a list"
	}
	d.On(path).Refuse("%s does not belong here. Write %s.", found, want)
}

// trimmed drops the line end or byte-order mark that comes with a value read from a file.
// Map values are the user's own text, and are left as they are.
func trimmed(v property.Value) property.Value {
	if !v.IsString() {
		return v
	}
	return property.WithGoValue(v, strings.TrimFunc(v.AsString(), func(r rune) bool {
		return unicode.IsSpace(r) || r == '\uFEFF'
	}))
}
