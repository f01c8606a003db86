import type { latestFindings } from '@cadre/protocol';
import { createContext, type ReactNode } from 'react';

export type Findings = ReturnType<typeof latestFindings>;

/** What reviewers have found in the diff that is shown, under their names. */
export const FindingsInDiff = createContext<Findings>([]);

export function LineFindings({ findings, line }: { findings: Findings; line: number | undefined }): ReactNode {
  return findings
    .filter((finding) => line !== undefined && finding.line === line)
    .map(({ agent, text }) => (
      <p
        key={`${agent} ${text}`}
        role="note"
        className="border-y bg-warn/10 px-3 py-2 font-sans text-sm wrap-anywhere whitespace-pre-wrap sm:pl-26"
      >
        <span className="block text-xs font-medium">{agent}</span>
        {text}
      </p>
    ));
}
