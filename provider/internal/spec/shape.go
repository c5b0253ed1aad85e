package spec

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// Shape is free-form input that has the form of one of Kubernetes' types.
type Shape = map[string]any

// As converts a shape to T by way of JSON. It reports no error: a field of the wrong type is left empty, and a NaN or an infinity leaves all of T empty.
// The rules rely on that, as they go on reading inputs that an earlier rule has refused.
// So any input that is rendered through As needs a rule that refuses such values, such as checkShape or checkFinite.
func As[T any](shape any) (typed T) {
	data, _ := json.Marshal(shape)
	_ = json.Unmarshal(data, &typed)
	return typed
}

// Removal is the value that removes a field. A null does too, but YAML and Go programs drop it on the way.
const Removal = "_remove_"

// markRemovals puts a null in the place of each Removal.
func markRemovals(value any) {
	switch value := value.(type) {
	case Shape:
		for key, entry := range value {
			if markRemovals(entry); entry == Removal {
				value[key] = nil
			}
		}
	case []any:
		for _, entry := range value {
			markRemovals(entry)
		}
	}
}

// checkFinite refuses a NaN or an infinity at any depth. JSON cannot hold one, so As would drop the whole shape that it is in.
func checkFinite(check *rule.Check, path rule.Path, value any) {
	switch value := value.(type) {
	case Shape:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			checkFinite(check, path.Key(key), value[key])
		}
	case []any:
		for i, entry := range value {
			checkFinite(check, path.Index(i), entry)
		}
	case float64:
		if math.IsNaN(value) || math.IsInf(value, 0) {
			check.On(path).Refuse("%v is not a finite number. Check how your program computes it, or remove it.", value)
		}
	}
}

// checkShape refuses a field that Kubernetes' type T does not have, and a value of the wrong type. The operator would silently drop them.
func checkShape[T any](check *rule.Check, path rule.Path, shape Shape) {
	conform(check, path, shape, reflect.TypeFor[T]())
}

// conformed is checkShape for any value, and returns it as that type.
func conformed[T any](check *rule.Check, path rule.Path, value any) T {
	return As[T](conform(check, path, value, reflect.TypeFor[T]()))
}

func checkShapes[T any](check *rule.Check, path rule.Path, shapes []Shape) {
	for i, shape := range shapes {
		checkShape[T](check, path.Index(i), shape)
	}
}

// conform refuses a value that does not fit typ. It returns the value with a whole number turned into text where typ wants text, and the reverse.
func conform(check *rule.Check, path rule.Path, value any, typ reflect.Type) any {
	for typ.Kind() == reflect.Pointer {
		typ = typ.Elem()
	}
	_, isLeaf := reflect.New(typ).Interface().(json.Unmarshaler)
	switch given := value.(type) {
	case nil:
		return nil
	case Shape:
		if !isLeaf && (typ.Kind() == reflect.Struct || typ.Kind() == reflect.Map) {
			conformEntries(check, path, given, typ)
			return given
		}
	case []any:
		if typ.Kind() == reflect.Slice {
			for i := range given {
				given[i] = conform(check, path.Index(i), given[i], typ.Elem())
			}
			return given
		}
	case float64:
		if typ.Kind() == reflect.String && given == float64(int64(given)) {
			return strconv.FormatInt(int64(given), 10)
		}
	case string:
		if typ.Kind() != reflect.String && !isLeaf {
			value = parseScalar(given)
		}
	}
	data, err := json.Marshal(value)
	if err != nil {
		data = fmt.Append(nil, value)
	}
	if err != nil || json.Unmarshal(data, reflect.New(typ).Interface()) != nil {
		check.On(path).Refuse("%s does not belong here. Write %s.", data, describe(typ, isLeaf))
	}
	return value
}

// parseScalar returns the number or boolean that text spells, as stack configuration hands those over as text.
// Any other text stays as it is. That includes a block or a list written as JSON, whose fields no rule would check.
func parseScalar(text string) any {
	var parsed any
	if json.Unmarshal([]byte(text), &parsed) == nil {
		switch parsed.(type) {
		case float64, bool:
			return parsed
		}
	}
	return text
}

func conformEntries(check *rule.Check, path rule.Path, entries Shape, typ reflect.Type) {
	fields := map[string]reflect.Type{}
	if typ.Kind() == reflect.Struct {
		for _, field := range reflect.VisibleFields(typ) {
			// The fields of an embedded struct count only if that struct has no JSON name of its own.
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && isInline(typ, field.Index) {
				fields[name] = field.Type
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		switch {
		case typ.Kind() == reflect.Map:
			entries[key] = conform(check, path.Key(key), entries[key], typ.Elem())
		case fields[key] != nil:
			entries[key] = conform(check, path.Key(key), entries[key], fields[key])
		default:
			check.OnKey(path.Key(key)).Refuse("is not a field of Kubernetes' %s. Did you mean %s?",
				rule.Public(typ.Name()), rule.Nearest(key, slices.Sorted(maps.Keys(fields))))
		}
	}
}

func isInline(typ reflect.Type, index []int) bool {
	for depth := 1; depth < len(index); depth++ {
		if name, _, _ := strings.Cut(typ.FieldByIndex(index[:depth]).Tag.Get("json"), ","); name != "" {
			return false
		}
	}
	return true
}

func describe(typ reflect.Type, isLeaf bool) rule.Public {
	switch kind := typ.Kind(); {
	case isLeaf:
		return rule.Public("what Kubernetes takes as its " + typ.Name())
	case kind == reflect.String:
		return "text, in quotes"
	case kind == reflect.Bool:
		return "true or false"
	case kind == reflect.Slice:
		return "a list"
	case kind == reflect.Struct, kind == reflect.Map:
		return "keys with values"
	}
	return "a whole number"
}
