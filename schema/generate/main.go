// Command generate writes the schema, the SDKs and the reference. Run it from the root of the repository.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"log"
	"os"
	"path"
	"path/filepath"

	"github.com/blang/semver"
	p "github.com/pulumi/pulumi-go-provider"
	"github.com/pulumi/pulumi-go-provider/integration"
	gogen "github.com/pulumi/pulumi/pkg/v3/codegen/go"
	"github.com/pulumi/pulumi/pkg/v3/codegen/nodejs"
	"github.com/pulumi/pulumi/pkg/v3/codegen/python"
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider"
)

const tool = "pulumi-kubernetes-clickhouse"

// sdks has a generator for each folder, all of which it writes.
var sdks = map[string]func(*schema.Package) (map[string][]byte, error){
	"sdk/go": func(pkg *schema.Package) (map[string][]byte, error) { return gogen.GeneratePackage(tool, pkg, nil) },
	"sdk/nodejs": func(pkg *schema.Package) (map[string][]byte, error) {
		return nodejs.GeneratePackage(tool, pkg, nil, nil, true, nil)
	},
	"sdk/python": func(pkg *schema.Package) (map[string][]byte, error) {
		return python.GeneratePackage(tool, pkg, nil, nil)
	},
}

func main() {
	if err := write(); err != nil {
		log.Fatal(err)
	}
}

func write() error {
	files, err := generate(context.Background())
	if err != nil {
		return err
	}
	for folder := range sdks {
		err = errors.Join(err, os.RemoveAll(folder))
	}
	for name, content := range files {
		err = errors.Join(err, os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, content, 0o644))
	}
	return err
}

// generate returns every generated file by its path in the repository.
func generate(ctx context.Context) (map[string][]byte, error) {
	text, err := schemaText(ctx)
	if err != nil {
		return nil, err
	}
	var spec schema.PackageSpec
	if err := json.Unmarshal(text, &spec); err != nil {
		return nil, err
	}
	files := map[string][]byte{"schema/schema.json": text, "docs/reference.md": reference(&spec)}
	for folder, generator := range sdks {
		// A generator writes into the package that it is given.
		bound, err := schema.ImportSpec(spec, nil, schema.NewNullLoader(), schema.ValidationOptions{})
		if err != nil {
			return nil, err
		}
		sdk, err := generator(bound)
		if err != nil {
			return nil, err
		}
		for name, content := range sdk {
			files[path.Join(folder, name)] = content
		}
	}
	return files, nil
}

func schemaText(ctx context.Context) ([]byte, error) {
	plugin, err := provider.New()
	if err != nil {
		return nil, err
	}
	server, err := integration.NewServer(ctx, provider.Name, semver.MustParse(provider.Version), integration.WithProvider(plugin))
	if err != nil {
		return nil, err
	}
	response, err := server.GetSchema(p.GetSchemaRequest{})
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	err = json.Indent(&text, []byte(response.Schema+"\n"), "", "  ")
	return text.Bytes(), err
}
