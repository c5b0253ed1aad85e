package component

import (
	"reflect"
	"slices"
	"strings"

	"github.com/pulumi/pulumi-go-provider/infer"
)

// field is one input, as its struct tags declare it.
type field struct {
	name     string
	index    []int
	typ      reflect.Type
	required bool
	// known is the tag `input:"known"`: the value decides which children exist, so a preview needs it.
	known bool
}

func fieldsOf(block reflect.Type) []field {
	var fields []field
	for _, f := range reflect.VisibleFields(block) {
		if tag, ok := f.Tag.Lookup("pulumi"); ok {
			name, option, _ := strings.Cut(tag, ",")
			fields = append(fields, field{
				name: name, index: f.Index, typ: f.Type,
				required: option != "optional", known: f.Tag.Get("input") == "known",
			})
		}
	}
	return fields
}

// holdsKnown reports whether a value of this type can contain a field that must be known at preview.
func holdsKnown(typ reflect.Type) bool {
	switch typ.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map:
		return holdsKnown(typ.Elem())
	case reflect.Struct:
		return slices.ContainsFunc(fieldsOf(typ), func(f field) bool { return f.known || holdsKnown(f.typ) })
	default:
		return false
	}
}

// enumValues returns the values of an enum in infer's sense, or nothing for a plain string.
func enumValues(value reflect.Value) []string {
	method := value.MethodByName("Values")
	if !method.IsValid() {
		return nil
	}
	var values []string
	for _, entry := range method.Call(nil)[0].Seq2() {
		values = append(values, entry.FieldByName("Value").String())
	}
	return values
}

// applyDefaults fills a block with the defaults that its Annotate method declares for the schema.
func applyDefaults(value reflect.Value) {
	if block, ok := value.Addr().Interface().(infer.Annotated); ok {
		block.Annotate(defaulter{})
	}
}

// defaulter panics on the annotations that input structs do not use.
type defaulter struct{ infer.Annotator }

func (defaulter) Describe(any, string) {}

func (defaulter) SetDefault(pointer, value any, _ ...string) {
	target := reflect.ValueOf(pointer).Elem()
	if target.Kind() == reflect.Pointer {
		target.Set(reflect.New(target.Type().Elem()))
		target = target.Elem()
	}
	target.Set(reflect.ValueOf(value).Convert(target.Type()))
	applyDefaults(target)
}
