package component

import (
	"reflect"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/urn"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// Decode reads inputs over the defaults of I, and returns them with the resources that they came from.
// Marks and problems go to check. An unknown or refused value leaves its default in place.
func Decode[I any](inputs property.Map, check *rule.Check) (*I, []urn.URN) {
	result := new(I)
	target := reflect.ValueOf(result).Elem()
	applyDefaults(target)
	d := decoder{Check: check}
	d.block("", inputs, target)
	slices.Sort(d.dependencies)
	return result, slices.Compact(d.dependencies)
}

type decoder struct {
	*rule.Check
	dependencies []urn.URN
}

// value decodes v into target. A null is an absent value.
func (d *decoder) value(path rule.Path, v property.Value, target reflect.Value, mustBeKnown bool) {
	d.dependencies = append(d.dependencies, v.Dependencies()...)
	if v.IsNull() {
		return
	}
	d.Given.Add(path)
	if v.Secret() {
		d.Secret.Add(path)
	}
	if v.IsComputed() {
		if mustBeKnown || holdsKnown(target.Type()) {
			d.On(path).Refuse("must be known at preview, because it decides what is created. " +
				"Give it a plain value; for a block, write the block out and put Outputs in its fields.")
		}
		d.Unknown.Add(path)
		return
	}
	if target.Kind() == reflect.Pointer {
		if target.IsNil() {
			target.Set(fresh(target.Type().Elem()).Addr())
		}
		target = target.Elem()
	}

	switch kind := target.Kind(); {
	case kind == reflect.Interface:
		d.anything(path, v, target)
	case kind == reflect.Struct && v.IsMap():
		d.block(path, v.AsMap(), target)
	case kind == reflect.Map && v.IsMap():
		d.entries(path, v.AsMap(), target)
	case kind == reflect.Slice && v.IsArray():
		d.list(path, v.AsArray(), target)
	case kind == reflect.Struct || kind == reflect.Map:
		d.mismatch(path, v, "keys with values")
	case kind == reflect.Slice:
		d.mismatch(path, v, "a list, such as [a, b]")
	default:
		d.scalar(path, v, target)
	}
}

func (d *decoder) block(path rule.Path, values property.Map, target reflect.Value) {
	var names []string
	for _, f := range fieldsOf(target.Type()) {
		names = append(names, f.name)
		at, v, into := path.Key(f.name), values.Get(f.name), target.FieldByIndex(f.index)
		if f.required && v.IsNull() {
			d.On(at).Refuse("is required. Add it.")
		}
		if f.typ != reflect.TypeFor[spec.Password]() {
			v = trimmed(v)
		}
		d.value(at, v, into, f.known)
	}
	for key := range values.AllStable {
		if slices.Contains(names, key) {
			continue
		}
		at := path.Key(key)
		if _, secret := d.Secret.Above(at); secret {
			at = path + rule.Hidden
		}
		d.OnKey(at).Refuse("is not an input. Did you mean %s?", rule.Nearest(key, names))
	}
}

func (d *decoder) entries(path rule.Path, values property.Map, target reflect.Value) {
	if _, inside := d.Secret.Above(path); inside || d.Secret.Has(path) {
		d.SecretKeys.Add(path)
	}
	target.Set(reflect.MakeMap(target.Type()))
	for key, v := range values.AllStable {
		entry := fresh(target.Type().Elem())
		d.value(path.Key(key), v, entry, false)
		// In free-form values a null removes a default, as it does in Helm.
		if !v.IsNull() || entry.Kind() == reflect.Interface {
			target.SetMapIndex(reflect.ValueOf(key), entry)
		}
	}
}

func (d *decoder) list(path rule.Path, values property.Array, target reflect.Value) {
	target.Set(reflect.MakeSlice(target.Type(), 0, values.Len()))
	for i, v := range values.All {
		element := fresh(target.Type().Elem())
		if element.Kind() != reflect.Interface {
			v = trimmed(v)
			if v.IsNull() {
				d.On(path.Index(i)).Refuse("is empty. Give it a value, or remove it.")
			}
		}
		d.value(path.Index(i), v, element, false)
		target.Set(reflect.Append(target, element))
	}
}

// anything decodes a free-form value into what encoding/json would make of it.
func (d *decoder) anything(path rule.Path, v property.Value, target reflect.Value) {
	var result reflect.Value
	switch {
	case v.IsMap():
		result = fresh(reflect.TypeFor[map[string]any]())
		d.entries(path, v.AsMap(), result)
	case v.IsArray():
		result = fresh(reflect.TypeFor[[]any]())
		d.list(path, v.AsArray(), result)
	case v.IsNumber():
		result = reflect.ValueOf(v.AsNumber())
	case v.IsBool():
		result = reflect.ValueOf(v.AsBool())
	default:
		result = fresh(reflect.TypeFor[string]())
		d.scalar(path, v, result)
	}
	target.Set(result)
}

func fresh(typ reflect.Type) reflect.Value {
	value := reflect.New(typ).Elem()
	applyDefaults(value)
	return value
}
