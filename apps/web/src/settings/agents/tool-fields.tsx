import { type Agent, type AgentEdit, TOOL_GROUPS } from '@cadre/protocol';
import type { ReactNode } from 'react';
import { splitList } from '../../lib/lists.ts';
import { Checkbox, Input, Select } from '../../ui/form.tsx';

const { read, write, reach, delegation } = TOOL_GROUPS;
/** The others come with these, or with the agent's part in a conversation. */
const CHOICES: string[] = [...read, ...write, ...reach, ...delegation];

export function toolsOf(text: (name: string) => string, data: FormData): Pick<AgentEdit, 'tools' | 'disallowedTools'> {
  const chosen = [...data.getAll('tools').map(String), ...splitList(text('otherTools'), ',')];
  return {
    tools: text('toolSet') === 'chosen' ? [...new Set(chosen)] : null,
    disallowedTools: text('disallowedTools') ? splitList(text('disallowedTools'), ',') : null,
  };
}

export function ToolFields({ agent: { tools, disallowedTools } }: { agent: Partial<Agent> }): ReactNode {
  return (
    <div className="group space-y-4">
      <Select
        label="Tools"
        name="toolSet"
        defaultValue={tools ? 'chosen' : 'usual'}
        hint="Every agent can also search memory and ask you."
      >
        <option value="usual">All (a specialist does not delegate)</option>
        <option value="chosen">Only those ticked</option>
      </Select>
      <fieldset aria-label="Chosen tools" className="hidden space-y-3 group-has-[[value=chosen]:checked]:block">
        <div className="grid gap-x-4 font-mono text-xs sm:grid-cols-2">
          {CHOICES.map((name) => (
            <Checkbox key={name} name="tools" value={name} defaultChecked={tools?.includes(name) ?? false}>
              {name}
            </Checkbox>
          ))}
        </div>
        <Input
          label="Other tools"
          name="otherTools"
          spellCheck={false}
          defaultValue={tools?.filter((name) => !CHOICES.includes(name)).join(', ')}
          hint="Separated by commas. mcp__github stands for all tools of that MCP server."
        />
      </fieldset>
      <Input
        label="Tools it never gets"
        name="disallowedTools"
        spellCheck={false}
        defaultValue={disallowedTools?.join(', ')}
        hint={`Separated by commas: ${CHOICES.join(', ')}, or an MCP server’s.`}
      />
    </div>
  );
}
