package child

import (
	"cmp"
	"fmt"
	"reflect"
	"regexp"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// Provide fills a placeholder in every child that is registered from now on.
func (s *Set) Provide(placeholder string, value pulumi.StringOutput) {
	s.placeholders[placeholder] = value
	s.placeholders[kube.Encoded(placeholder)] = value.ApplyT(kube.Base64).(pulumi.StringOutput)
}

// Input returns a rendered value, unknown or secret if one of its inputs is, with its placeholders filled.
func Input[T any](s *Set, rendered rule.Derived[T]) pulumi.Input {
	return inputIn(s, "a value of "+s.name, rendered)
}

// inputIn is Input for a part of an object. An error names that object.
func inputIn[T any](s *Set, object string, rendered rule.Derived[T]) pulumi.Input {
	value := s.filled(object, rendered.Value)
	if s.Marks.Unknown.Touches(rendered.Reads...) {
		value = pulumi.UnsafeUnknownOutput(nil)
	}
	return s.SecretIf(value, rendered.Reads...)
}

// SecretIf makes a value secret if one of the inputs is.
func (s *Set) SecretIf(value pulumi.Input, reads ...rule.Path) pulumi.Input {
	if s.Marks.Secret.Touches(reads...) {
		return pulumi.ToSecret(value)
	}
	return value
}

// Text is Input for an input that is text.
func (s *Set) Text(value string, reads ...rule.Path) pulumi.StringOutput {
	marked := Input(s, rule.Derived[string]{Value: value, Reads: reads})
	return pulumi.All(marked).ApplyT(func(values []any) string { return values[0].(string) }).(pulumi.StringOutput)
}

// UnknownText returns an unknown output, for a value that a preview cannot know.
func (*Set) UnknownText() pulumi.StringOutput {
	return pulumi.UnsafeUnknownOutput(nil).ApplyT(func(any) string { return "" }).(pulumi.StringOutput)
}

// filled converts a value to Pulumi inputs and fills in its placeholders. Each Output stays at its leaf, so that a preview still
// shows the known values around it.
func (s *Set) filled(object string, value any) pulumi.Input {
	if text, isFile := value.(kube.File); isFile {
		return pulumi.NewStringAsset(string(text))
	}
	switch v := reflect.ValueOf(value); v.Kind() {
	case reflect.Map:
		entries := pulumi.Map{}
		for key, entry := range v.Seq2() {
			entries[key.String()] = s.filled(object, entry.Interface())
			if kube.HasPlaceholder(key.String()) {
				entries[key.String()] = s.refuse(object, key.String())
			}
		}
		return entries
	case reflect.Slice:
		elements := pulumi.Array{}
		for _, element := range v.Seq2() {
			elements = append(elements, s.filled(object, element.Interface()))
		}
		return elements
	case reflect.String:
		return s.filledText(object, v.String())
	case reflect.Bool:
		return pulumi.Bool(v.Bool())
	case reflect.Int, reflect.Int64:
		return pulumi.Int(v.Int())
	case reflect.Float64:
		return pulumi.Float64(v.Float())
	case reflect.Invalid:
		return nil
	default:
		return pulumi.ToOutput(value)
	}
}

func (s *Set) filledText(object, text string) pulumi.Input {
	if output, ok := s.placeholders[text]; ok {
		return output.ApplyT(func(filled string) (string, error) { return filled, leftOver(object, filled) })
	}
	if kube.HasPlaceholder(text) {
		return s.refuse(object, text)
	}
	return pulumi.String(text)
}

// refuse fails the component, and returns an input that keeps the object from being registered.
func (s *Set) refuse(object, text string) pulumi.Input {
	err := leftOver(object, text)
	s.err = cmp.Or(s.err, err)
	return pulumi.String("").ToStringOutput().ApplyT(func(string) (string, error) { return "", err })
}

var placeholderName = regexp.MustCompile(`\x00([A-Za-z]*)`)

// leftOver returns an error if text still has a placeholder: one that was provided too late, or that is inside longer text. The error names
// only the placeholder, as the text may be secret.
func leftOver(object, text string) error {
	if match := placeholderName.FindStringSubmatch(text); match != nil {
		return fmt.Errorf("%s still holds the placeholder %s. This is a fault of the package, so please report it", object, match[1])
	}
	return nil
}
