import type { Agent } from '@cadre/protocol';
import type { ReactNode } from 'react';
import { Avatar } from '../../ui/avatar.tsx';

export function AgentLine({ agent: { name, role }, children }: { agent: Agent; children: ReactNode }): ReactNode {
  return (
    <li className="flex items-center gap-3 px-3 py-2.5">
      <Avatar name={name} isLarge />
      <div className="min-w-0 flex-1">
        <p className="truncate font-medium">{name}</p>
        <p className="line-clamp-2 wrap-break-word text-muted">{role}</p>
      </div>
      {children}
    </li>
  );
}
