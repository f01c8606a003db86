import type { ProviderEdit, ProviderSummary, ProviderType } from '@cadre/protocol';
import { type ReactNode, useState } from 'react';
import { splitList } from '../../lib/lists.ts';
import { Input, TextArea } from '../../ui/form.tsx';

type Stored = Partial<Pick<ProviderSummary, 'region' | 'project' | 'headerNames'>>;

const REGION_HINTS: Partial<Record<ProviderType, string>> = {
  bedrock: 'Leave it empty for AWS_REGION, or else us-east-1.',
  vertex: 'Leave it empty for CLOUD_ML_REGION, or else global.',
};

function headerOf(line: string): [name: string, value: string] {
  const [name = '', ...value] = line.split(':');
  return [name.trim(), value.join(':').trim()];
}

/** What `ConnectionFields` holds. */
export function connectionEdit(text: (name: string) => string): ProviderEdit {
  const headers = Object.fromEntries(splitList(text('headers'), '\n').map(headerOf));
  return { region: text('region') || null, project: text('project') || null, headers };
}

/** A cloud's region and project, and any provider's headers. */
export function ConnectionFields({ type, stored = {} }: { type: ProviderType; stored?: Stored }): ReactNode {
  const { region, project, headerNames = [] } = stored;
  // Held here, so that the form does not keep in the browser what may be a secret.
  const [headers, setHeaders] = useState(headerNames.map((name) => `${name}:`).join('\n'));
  const keeping = headerNames.length > 0 ? ' A name alone keeps its value, unless the host changes.' : '';
  return (
    <>
      {REGION_HINTS[type] && (
        <Input label="Region" name="region" defaultValue={region ?? ''} hint={REGION_HINTS[type]} />
      )}
      {type === 'vertex' && (
        <Input
          label="Project"
          name="project"
          defaultValue={project ?? ''}
          hint="Leave it empty for the one that your credentials name."
        />
      )}
      <TextArea
        label="Headers"
        name="headers"
        rows={2}
        spellCheck={false}
        value={headers}
        onChange={(event) => setHeaders(event.target.value)}
        hint={`Optional. One to a line, as Name: value. Values are never shown again.${keeping}`}
      />
    </>
  );
}
