import type { Question } from '@cadre/protocol';
import type { ReactNode } from 'react';
import { Notice } from '../ui/feedback.tsx';

export function Discards({ question: { discards } }: { question: Extract<Question, { kind: 'landing' }> }): ReactNode {
  if (!discards) return null;
  return (
    <Notice tone="bad">
      <strong className="font-semibold">Landing throws away your uncommitted edits to:</strong>
      <ul>
        {discards.map((path) => (
          <li key={path} className="font-mono text-xs wrap-anywhere">
            {path}
          </li>
        ))}
      </ul>
    </Notice>
  );
}
