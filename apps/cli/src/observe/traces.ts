import { createHash } from 'node:crypto';
import { messageOf } from '@cadre/protocol';
import { ROOT_CONTEXT, SpanKind, SpanStatusCode, TraceFlags, type Tracer, trace } from '@opentelemetry/api';
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-proto';
import { detectResources, envDetector, resourceFromAttributes } from '@opentelemetry/resources';
import { BasicTracerProvider, BatchSpanProcessor } from '@opentelemetry/sdk-trace-base';
import type { Span } from './spans.ts';

/** A collector that is down delays the exit by no more than this. */
const EXPORT_TIMEOUT_MS = 3000;

/** Ids follow from Cadre's own, so that a request resumed by another process stays one trace. */
function hexId(id: string, length: number): string {
  return createHash('sha256').update(id).digest('hex').slice(0, length);
}

/** Sends spans to the collector that the standard OTEL_ variables name. */
export class Traces {
  readonly #provider: BasicTracerProvider;
  readonly #tracer: Tracer;
  #nextIds = { traceId: '', spanId: '' };

  constructor(version: string) {
    const service = resourceFromAttributes({ 'service.name': 'cadre', 'service.version': version });
    this.#provider = new BasicTracerProvider({
      resource: service.merge(detectResources({ detectors: [envDetector] })),
      idGenerator: { generateTraceId: () => this.#nextIds.traceId, generateSpanId: () => this.#nextIds.spanId },
      spanProcessors: [new BatchSpanProcessor(new OTLPTraceExporter({ timeoutMillis: EXPORT_TIMEOUT_MS }))],
    });
    this.#tracer = this.#provider.getTracer('cadre', version);
  }

  span({ kind, name, id, parentId, requestId, startedAt, endedAt, failure, attributes }: Span): void {
    const traceId = hexId(requestId, 32);
    this.#nextIds = { traceId, spanId: hexId(id, 16) };
    const parent = parentId
      ? trace.setSpanContext(ROOT_CONTEXT, { traceId, spanId: hexId(parentId, 16), traceFlags: TraceFlags.SAMPLED })
      : ROOT_CONTEXT;
    const options = {
      kind: kind === 'model' ? SpanKind.CLIENT : SpanKind.INTERNAL,
      startTime: new Date(startedAt),
      attributes: { ...attributes, 'cadre.request.id': requestId, 'error.type': failure },
    };
    const span = this.#tracer.startSpan(name, options, parent);
    if (failure) span.setStatus({ code: SpanStatusCode.ERROR });
    span.end(new Date(endedAt));
  }

  async close(): Promise<void> {
    await this.#provider.shutdown().catch((error) => {
      console.error(`Spans did not reach the collector (${messageOf(error)}). Check OTEL_EXPORTER_OTLP_ENDPOINT.`);
    });
  }
}
