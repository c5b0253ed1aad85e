// Command aws stands in for Pulumi's AWS plugin. It creates nothing: it adds the outputs that AWS would, and logs each call.
// Installed as version 0.0.1 of the Kubernetes plugin, it also takes the Helm release that cannot be rendered.
package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/provider"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/structpb"
)

func main() {
	record("start", "")
	if err := provider.Main("aws", func(*provider.HostClient) (rpc.ResourceProviderServer, error) { return standIn{}, nil }); err != nil {
		log.Fatal(err)
	}
}

// record appends to aws.log in the program's folder.
func record(call, urn string) {
	if urn != "" {
		call += " " + string(resource.URN(urn).Type().Name())
	}
	file, err := os.OpenFile("aws.log", os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
	if err != nil {
		log.Fatal(err)
	}
	defer file.Close()
	fmt.Fprintln(file, call)
}

type standIn struct {
	rpc.UnimplementedResourceProviderServer
}

func (standIn) GetPluginInfo(context.Context, *emptypb.Empty) (*rpc.PluginInfo, error) {
	return &rpc.PluginInfo{Version: "6.83.4"}, nil
}

// GetSchema has only what a YAML program needs to declare a provider.
func (standIn) GetSchema(context.Context, *rpc.GetSchemaRequest) (*rpc.GetSchemaResponse, error) {
	return &rpc.GetSchemaResponse{Schema: `{"name": "aws", "version": "6.83.4", "provider": {"inputProperties": {"region": {"type": "string"}}}}`}, nil
}

// Configure refuses a key that only version 7 knows.
func (standIn) Configure(_ context.Context, req *rpc.ConfigureRequest) (*rpc.ConfigureResponse, error) {
	if req.GetArgs().GetFields()["assumeRoles"] != nil {
		return nil, errors.New("unknown key assumeRoles")
	}
	return &rpc.ConfigureResponse{AcceptSecrets: true}, nil
}

// Invoke answers getRegion.
func (standIn) Invoke(context.Context, *rpc.InvokeRequest) (*rpc.InvokeResponse, error) {
	answer, err := structpb.NewStruct(map[string]any{"name": "us-east-2"})
	return &rpc.InvokeResponse{Return: answer}, err
}

func (standIn) Check(_ context.Context, req *rpc.CheckRequest) (*rpc.CheckResponse, error) {
	return &rpc.CheckResponse{Inputs: req.GetNews()}, nil
}

// Diff leaves the comparison to the engine.
func (standIn) Diff(context.Context, *rpc.DiffRequest) (*rpc.DiffResponse, error) {
	return &rpc.DiffResponse{Changes: rpc.DiffResponse_DIFF_UNKNOWN}, nil
}

func (standIn) Create(_ context.Context, req *rpc.CreateRequest) (*rpc.CreateResponse, error) {
	record("create", req.GetUrn())
	state, id := req.GetProperties(), rand.Text()[:7]
	if state.Fields["name"] == nil {
		state.Fields["name"] = structpb.NewStringValue(resource.URN(req.GetUrn()).Name() + "-" + id)
	}
	state.Fields["arn"] = structpb.NewStringValue("arn:aws:iam::123456789012:role/" + state.Fields["name"].GetStringValue())
	return &rpc.CreateResponse{Id: id, Properties: state}, nil
}

func (standIn) Update(_ context.Context, req *rpc.UpdateRequest) (*rpc.UpdateResponse, error) {
	record("update", req.GetUrn())
	state := req.GetOlds()
	for key, value := range req.GetNews().GetFields() {
		state.Fields[key] = value
	}
	return &rpc.UpdateResponse{Properties: state}, nil
}

func (standIn) Delete(_ context.Context, req *rpc.DeleteRequest) (*emptypb.Empty, error) {
	record("delete", req.GetUrn())
	return &emptypb.Empty{}, nil
}
