import type { TrustItem } from '@cadre/protocol';
import type { ReactNode } from 'react';
import { Exact } from '../ui/code.tsx';

export function TrustItems({ items }: { items: TrustItem[] }): ReactNode {
  return items.map(({ file, what, content }) => (
    <div key={`${file} ${what} ${content}`} className="space-y-1">
      <p className="wrap-anywhere">
        {what} <span className="text-muted">in {file}</span>
      </p>
      <Exact text={content} />
    </div>
  ));
}
