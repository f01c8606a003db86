import type { Approval, Report, ResponseOf, RouteName } from '@cadre/protocol';
import { eventually } from './script.ts';

export const TOKEN = 'test-token-5f1c0e7a9b3d48e2a6c4';

interface Input {
  id?: string;
  query?: Record<string, string | number>;
  body?: unknown;
}

export function clientOf(url: string, project: string) {
  function request(route: string, { id = '', query = {}, body }: Input = {}): Promise<Response> {
    const [method, path = ''] = route.split(' ');
    const search = new URLSearchParams(Object.entries(query).map(([name, value]) => [name, String(value)]));
    const headers = { authorization: `Bearer ${TOKEN}`, 'content-type': 'application/json' };
    return fetch(`${url}/api/v1${path.replace(':id', encodeURIComponent(id))}?${search}`, {
      method,
      headers,
      body: JSON.stringify(body),
    });
  }

  /** Throws the server's message when it refuses. */
  async function api<Name extends RouteName>(route: Name, input?: Input): Promise<ResponseOf<Name>> {
    const response = await request(route, input);
    const answer = await response.json();
    if (!response.ok) throw new Error(`${response.status}: ${answer.error.message}`);
    return answer;
  }

  const send = (id: string, text: string, options = {}) =>
    api('POST /conversations/:id/messages', { id, body: { text, ...options } });
  const report = (id: string) => api('GET /conversations/:id', { id });

  return {
    request,
    api,
    send,
    report,
    /** Starts a conversation with `lead` and writes to it. Gives its id. */
    async begin(text = 'Go.', options = {}): Promise<string> {
      const { id } = await api('POST /conversations', { body: { agentId: 'lead', cwd: project, ...options } });
      await send(id, text);
      return id;
    },
    settled: (id: string): Promise<Report> =>
      eventually(() => report(id).then((now) => now.status !== 'running' && now.status !== 'needs_approval' && now)),
    approvals: (count = 1): Promise<Approval[]> =>
      eventually(() => api('GET /approvals').then(({ approvals }) => approvals.length >= count && approvals)),
    answer: (id: string, decision: string, more = {}) =>
      api('POST /approvals/:id', { id, body: { decision, ...more } }),
    overview: (id: string) => api('GET /conversations/:id/overview', { id }),
    interrupt: (id: string) => api('POST /conversations/:id/interrupt', { id }),
  };
}
