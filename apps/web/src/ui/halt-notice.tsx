import { BUDGET_NAMES, type ErrorCode, type Halt } from '@cadre/protocol';
import type { ReactNode } from 'react';
import { useAction } from '../api/queries.ts';
import { amount, listed, money } from '../lib/format.ts';
import { inScreenWords } from '../lib/wording.ts';
import { Button, LinkButton } from './button.tsx';
import { Notice } from './feedback.tsx';

type Raise = Halt['raises'][number];

type Cure = [label: string, href: string];

const PROVIDERS: Cure = ['Open providers', '/settings/providers'];
const PROJECT: Cure = ['Open the project’s settings', '/settings/project'];

const CURES: Record<string, Cure | undefined> = {
  'no-model-configured': PROVIDERS,
  'provider-error': PROVIDERS,
  'context-overflow': PROVIDERS,
  'max-turns': ['Open agents', '/settings/agents'],
  'not-trusted': PROJECT,
  'hook-blocked': PROJECT,
} satisfies Partial<Record<ErrorCode, Cure>>;

function figure({ name }: Raise, value: number): string {
  return name.endsWith('Usd') ? money(value).replace(/\.00$/, '') : amount(value);
}

export function isBudgetHalt({ error }: Halt): boolean {
  return error.code === 'budget-exceeded';
}

export function explainHalt(halt: Halt): string {
  if (!isBudgetHalt(halt)) return inScreenWords(halt.error.message);
  const spent = halt.raises.map(
    (raise) =>
      `The ${BUDGET_NAMES[raise.name]} is spent: ${figure(raise, raise.spent)} of ${figure(raise, raise.from)}.`,
  );
  return spent.join(' ') || 'A budget stopped this. There is room in it again.';
}

function cureFor(halt: Halt): Cure | undefined {
  if (!isBudgetHalt(halt)) return CURES[halt.error.code];
  return ['Open budgets', `/settings/usage?budget=${halt.raises[0]?.name ?? ''}`];
}

function wayOn(halt: Halt): string {
  const steps = halt.raises.map(
    (raise) => `the ${BUDGET_NAMES[raise.name]} from ${figure(raise, raise.from)} to ${figure(raise, raise.to)}`,
  );
  if (steps.length > 0) return `Raise ${listed(steps)} and go on`;
  return isBudgetHalt(halt) ? 'Go on' : 'Try again';
}

/** Why a request has stopped, and the way on. `isTitled` names the request, for a place where that is not plain. */
export function HaltNotice({ halt, isTitled }: { halt: Halt; isTitled?: boolean }): ReactNode {
  const { conversationId: id, requestId } = halt;
  const resume = useAction('POST /conversations/:id/resume');
  const giveUp = useAction('POST /conversations/:id/interrupt');
  const cure = cureFor(halt);
  const actions = (
    <>
      <Button
        look="primary"
        className="h-auto! min-h-8 max-w-full py-1 whitespace-normal!"
        isBusy={resume.isPending}
        onClick={() => resume.mutate({ id, body: { requestId } })}
      >
        {wayOn(halt)}
      </Button>
      {isBudgetHalt(halt) && (
        <Button isBusy={giveUp.isPending} onClick={() => giveUp.mutate({ id, query: { requestId } })}>
          Give up
        </Button>
      )}
      {cure && <LinkButton href={cure[1]}>{cure[0]}</LinkButton>}
    </>
  );
  return (
    <Notice tone={isBudgetHalt(halt) ? 'warn' : 'bad'} actions={actions}>
      {`${isTitled ? `“${halt.title}” has stopped. ` : ''}${explainHalt(halt)}`}
    </Notice>
  );
}
