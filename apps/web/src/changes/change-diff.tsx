import type { ReactNode } from 'react';
import { useApi } from '../api/queries.ts';
import { Loaded } from '../ui/feedback.tsx';
import { DiffView } from './diff-view.tsx';

export function ChangeDiff({ id }: { id: string }): ReactNode {
  return (
    <Loaded query={useApi('GET /changes/:id', { id })}>
      {({ change: { progress, work, files }, diff }) => {
        if (progress && !diff) return <p className="text-muted">Nothing has changed so far.</p>;
        if (progress || work) return <DiffView diff={diff} subject={id} />;
        return <p className="text-muted">An earlier Cadre kept no diff of this work. It changed {files.join(', ')}.</p>;
      }}
    </Loaded>
  );
}
