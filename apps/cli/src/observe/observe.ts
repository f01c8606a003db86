import type { Cadre } from '@cadre/core';
import { Log } from './log.ts';
import { RequestSpans, type Span } from './spans.ts';

export interface Observer {
  logError(what: string, error: unknown): void;
  close(): Promise<void>;
}

function wantsTraces(env: NodeJS.ProcessEnv): boolean {
  if (env.OTEL_SDK_DISABLED?.toLowerCase() === 'true' || env.OTEL_TRACES_EXPORTER === 'none') return false;
  return Boolean(env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT || env.OTEL_EXPORTER_OTLP_ENDPOINT);
}

/** Logs the work that this process does, and traces it when a collector is named. */
export async function observe(cadre: Cadre, version: string): Promise<Observer> {
  const log = new Log(cadre.places.home);
  const traces = wantsTraces(process.env) ? new (await import('./traces.ts')).Traces(version) : undefined;
  const record = (span: Span): void => {
    log.span(span);
    traces?.span(span);
  };

  const requests = new Map<string, RequestSpans>();
  cadre.observeOwnWork((event) => {
    log.event(event);
    if (!('requestId' in event) || !event.requestId) return;
    const spans = requests.get(event.requestId) ?? new RequestSpans(event.requestId, record);
    spans.take(event);
    if (event.type === 'request' && event.data.settled) requests.delete(event.requestId);
    else requests.set(event.requestId, spans);
  });

  return {
    logError(what, error) {
      try {
        log.error(what, error, cadre.secrets());
      } catch {
        log.error(what, 'Left out: the config cannot be read, so the keys to mask are not known.', []);
      }
    },
    async close() {
      log.flush();
      await traces?.close();
    },
  };
}
