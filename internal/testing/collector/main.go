// Command collector is the OpenTelemetry Collector's own OTLP receiver, for tests. It
// listens on two unix sockets, for HTTP and for gRPC, writes a line when it is ready, and
// then each batch of spans as a line of OTLP's JSON. It ends when stdin does.
//
// It is a module of its own, so that its dependencies' versions are not the product's.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/confmap"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.opentelemetry.io/collector/receiver"
	"go.opentelemetry.io/collector/receiver/otlpreceiver"
	metricnoop "go.opentelemetry.io/otel/metric/noop"
	tracenoop "go.opentelemetry.io/otel/trace/noop"
	"go.uber.org/zap"
)

func main() {
	if err := serve(context.Background(), os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func serve(ctx context.Context, httpSocket, grpcSocket string) error {
	factory := otlpreceiver.NewFactory()
	config := factory.CreateDefaultConfig()
	if err := confmap.NewFromStringMap(map[string]any{"protocols": map[string]any{
		"http": map[string]any{"transport": "unix", "endpoint": httpSocket},
		"grpc": map[string]any{"transport": "unix", "endpoint": grpcSocket},
	}}).Unmarshal(config); err != nil {
		return err
	}
	next, err := consumer.NewTraces(write)
	if err != nil {
		return err
	}
	otlp, err := factory.CreateTraces(ctx, receiver.Settings{ID: component.NewID(factory.Type()), TelemetrySettings: component.TelemetrySettings{
		Logger: zap.NewNop(), TracerProvider: tracenoop.NewTracerProvider(), MeterProvider: metricnoop.NewMeterProvider(),
	}}, config, next)
	if err != nil {
		return err
	}
	if err := otlp.Start(ctx, host{}); err != nil {
		return err
	}
	fmt.Println("ready")
	_, _ = io.Copy(io.Discard, os.Stdin)
	return otlp.Shutdown(ctx)
}

func write(_ context.Context, traces ptrace.Traces) error {
	line, err := new(ptrace.JSONMarshaler).MarshalTraces(traces)
	if err == nil {
		_, err = os.Stdout.Write(append(line, '\n'))
	}
	return err
}

type host struct{}

func (host) GetExtensions() map[component.ID]component.Component { return nil }
