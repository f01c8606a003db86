import type { clientOf } from '../support/client.ts';

/** All that the API tells of a home with one root conversation. */
export async function readEverything(api: ReturnType<typeof clientOf>['api']) {
  const id = (await api('GET /conversations')).conversations[0]?.id;
  const overview = await api('GET /conversations/:id/overview', { id });
  return {
    overview,
    report: await api('GET /conversations/:id', { id }),
    transcripts: await Promise.all(
      overview.conversations.map((each) => api('GET /conversations/:id/transcript', { id: each.id })),
    ),
    changes: await api('GET /changes'),
    recalled: await api('GET /memories', { query: { q: 'When do I release?' } }),
  };
}
