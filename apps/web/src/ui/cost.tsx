import type { ReactNode } from 'react';
import { cost } from '../lib/format.ts';

export function Cost({ usd, title }: { usd: number; title?: string }): ReactNode {
  const text = cost(usd);
  return (
    text && (
      <span title={title} className="text-xs text-muted tabular-nums">
        {text}
      </span>
    )
  );
}
