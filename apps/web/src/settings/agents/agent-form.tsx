import { AGENT_TIERS, type Agent, type AgentEdit, type AgentTier, type Effort } from '@cadre/protocol';
import type { ReactNode } from 'react';
import { Actions, Button } from '../../ui/button.tsx';
import { Columns, Form, Input, Select, TextArea } from '../../ui/form.tsx';
import { EffortOptions, ModelOptions, WordOptions } from '../../ui/options.tsx';
import { ToolFields, toolsOf } from './tool-fields.tsx';

function fieldsOf(text: (name: string) => string, data: FormData): AgentEdit {
  return {
    name: text('name'),
    tier: text('tier') as AgentTier,
    role: text('role'),
    soul: text('soul') || null,
    systemPrompt: text('systemPrompt'),
    model: text('model') || null,
    effort: (text('effort') as Effort) || null,
    ...toolsOf(text, data),
    maxTurns: Number(text('maxTurns')) || null,
  };
}

/** Only what was changed is written, so the rest of the agent's file stays as its author left it. */
export function changedFields(fields: AgentEdit, before: Agent): AgentEdit {
  const spelled = (value: unknown): string =>
    Array.isArray(value) ? JSON.stringify(value.toSorted()) : String(value ?? '').trim();
  return Object.fromEntries(
    Object.entries(fields).filter(([key, value]) => spelled(value) !== spelled(before[key as keyof AgentEdit])),
  );
}

interface AgentFormProps {
  agent: Partial<Agent>;
  keptAs: string;
  isSaving: boolean;
  onSave(fields: AgentEdit): void;
  /** Throws away what was typed. */
  onCancel(): void;
}

export function AgentForm({ agent, keptAs, isSaving, onSave, onCancel }: AgentFormProps): ReactNode {
  return (
    <Form keptAs={keptAs} onSubmit={(text, data) => onSave(fieldsOf(text, data))}>
      <Columns>
        <Input label="Name" name="name" required defaultValue={agent.name} />
        <Select label="Tier" name="tier" defaultValue={agent.tier ?? 'specialist'}>
          <WordOptions words={AGENT_TIERS} />
        </Select>
      </Columns>
      <Input
        label="Role"
        name="role"
        required
        defaultValue={agent.role}
        hint="The one line that other agents see of it."
      />
      <TextArea label="System prompt" name="systemPrompt" rows={7} defaultValue={agent.systemPrompt} />
      <TextArea label="Voice" name="soul" rows={2} defaultValue={agent.soul} />
      <Columns>
        <Select label="Model" name="model" defaultValue={agent.model}>
          <option value="">Inherited</option>
          <ModelOptions current={agent.model} />
        </Select>
        <Select label="Effort" name="effort" defaultValue={agent.effort}>
          <option value="">Inherited</option>
          <EffortOptions />
        </Select>
        <Input label="Model calls per run" name="maxTurns" type="number" min={1} defaultValue={agent.maxTurns} />
      </Columns>
      <ToolFields agent={agent} />
      <Actions>
        <Button type="submit" look="primary" isBusy={isSaving}>
          Save
        </Button>
        <Button onClick={onCancel}>Discard changes</Button>
      </Actions>
    </Form>
  );
}
