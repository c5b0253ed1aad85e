package stack

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
)

// Program is the part of a Pulumi.yaml that tests run.
type Program struct {
	Resources map[string]*Resource
	Outputs   map[string]string
}

// Example reads one of the examples, with each old text replaced by its new one.
func Example(t *testing.T, name string, oldAndNew ...string) Program {
	return Read(t, "../../examples/"+name, oldAndNew...)
}

// Read is Example for the program in any folder.
func Read(t *testing.T, folder string, oldAndNew ...string) Program {
	text, err := os.ReadFile(folder + "/Pulumi.yaml")
	require.NoError(t, err)
	var example Program
	require.NoError(t, yaml.Unmarshal([]byte(strings.NewReplacer(oldAndNew...).Replace(string(text))), &example))
	for _, resource := range example.Resources {
		resource.t = t
	}
	return example
}

// Version is that of this build.
func Version(t *testing.T) string {
	text, err := os.ReadFile("../../schema/schema.json")
	require.NoError(t, err)
	var schema struct{ Version string }
	require.NoError(t, json.Unmarshal(text, &schema))
	return schema.Version
}
