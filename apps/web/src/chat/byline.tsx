import type { ReactNode } from 'react';
import { moment } from '../lib/format.ts';
import { Avatar } from '../ui/avatar.tsx';

export function Byline({ name, at }: { name: string; at?: number }): ReactNode {
  return (
    <div className="mt-4 mb-1.5 flex items-center gap-2">
      <Avatar name={name} />
      <span className="truncate font-semibold">{name}</span>
      {at && <time className="shrink-0 text-xs text-muted">{moment(at)}</time>}
    </div>
  );
}
