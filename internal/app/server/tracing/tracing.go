// Package tracing makes the service's OpenTelemetry spans. It is the one place that
// gives them attributes, and each comes from a fixed list, a count, an id or the name
// of a flow that exists: never from source, a value, a message or a URL.
package tracing

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/rs/zerolog"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/sdk/resource"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"github.com/cellblock-run/cellblock/internal/app/server/tracing/otlp"
	"github.com/cellblock-run/cellblock/internal/shared/version"
)

// flushTime bounds the wait for a collector at exit.
const flushTime = 3 * time.Second

// Tracer is safe for concurrent use. A nil one is off, and its methods do nothing.
type Tracer struct {
	provider *sdk.TracerProvider
	tracer   trace.Tracer
	log      zerolog.Logger
	// propagates says that clients' traces are continued, and passed on to flows.
	propagates bool
}

// FromEnvironment reads the OTEL_* variables, and returns nil unless they ask for traces.
// A mistake in them is logged and stops nothing, since they may be meant for another program.
func FromEnvironment(log zerolog.Logger) *Tracer {
	named := os.Getenv("OTEL_TRACES_EXPORTER") != ""
	if lists("OTEL_SDK_DISABLED", "true") || lists("OTEL_TRACES_EXPORTER", "none") || !named && !otlp.HasEndpoint() {
		return nil
	}
	exporter, err := otlp.FromEnvironment()
	if named && !lists("OTEL_TRACES_EXPORTER", "otlp") {
		err = errors.New("OTEL_TRACES_EXPORTER must be otlp or none")
	}
	if err != nil {
		log.Error().Err(err).Msg("tracing is off")
		return nil
	}
	// The SDK has one handler for the process, and would otherwise write to stderr, which may block.
	seldom := log.Sample(&zerolog.BurstSampler{Burst: 5, Period: time.Minute})
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { seldom.Warn().Err(err).Msg("tracing failed") }))
	// The provider's own default would call the service unknown. A malformed attribute is logged by WithResource.
	described, _ := resource.New(context.Background(),
		resource.WithAttributes(attribute.String("service.name", "cellblock"), attribute.String("service.version", version.Release)),
		resource.WithHost(), resource.WithTelemetrySDK(), resource.WithFromEnv())
	provider := sdk.NewTracerProvider(sdk.WithBatcher(exporter), sdk.WithResource(described))
	log.Info().Msg("tracing")
	return &Tracer{
		provider: provider, tracer: provider.Tracer("cellblock", trace.WithInstrumentationVersion(version.Release)), log: log,
		propagates: os.Getenv("OTEL_PROPAGATORS") == "" || lists("OTEL_PROPAGATORS", "tracecontext"),
	}
}

func lists(variable, word string) bool {
	return slices.ContainsFunc(strings.Split(os.Getenv(variable), ","), func(item string) bool { return strings.EqualFold(strings.TrimSpace(item), word) })
}

// Close sends the spans that wait, for flushTime at most.
func (t *Tracer) Close() {
	if t == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), flushTime)
	defer cancel()
	if err := t.provider.Shutdown(ctx); err != nil {
		t.log.Warn().Err(err).Msg("the last spans were not sent")
	}
}
