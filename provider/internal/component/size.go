package component

import (
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// maxInputBytes is what a ConfigMap or a Secret holds. An input also goes to the engine several times in one message, and that has a limit too.
const maxInputBytes = 1 << 20

// checkSizes refuses an input that no object could hold, before anything is rendered from it.
func checkSizes(inputs property.Map, check *rule.Check) {
	for name, value := range inputs.AllStable {
		if size := sizeOf(value); size > maxInputBytes {
			check.OnKey(rule.Path("").Key(name)).Refuse("is %d KiB, and the limit is 900 KiB. Keep bulk data in a table or a bucket.", (size+1023)>>10)
		}
	}
}

func sizeOf(value property.Value) (size int) {
	switch {
	case value.IsString():
		return len(value.AsString())
	case value.IsArray():
		for _, element := range value.AsArray().All {
			size += sizeOf(element)
		}
	case value.IsMap():
		for key, entry := range value.AsMap().All {
			size += len(key) + sizeOf(entry)
		}
	}
	return size + 1
}
