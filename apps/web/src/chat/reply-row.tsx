import { type Conversation, explainNote, type Reply, type Run } from '@cadre/protocol';
import type { ReactNode } from 'react';
import { useApi } from '../api/queries.ts';
import { useNames, useOverview } from '../api/workplace.ts';
import { cost, dotted, plural } from '../lib/format.ts';
import { inScreenWords } from '../lib/wording.ts';
import { Disclosure } from '../ui/disclosure.tsx';
import { Worded } from '../ui/feedback.tsx';
import { Markdown } from '../ui/markdown.tsx';
import { Badge } from '../ui/status.tsx';
import { Byline } from './byline.tsx';
import type { Item, ReplyItem } from './items.ts';
import { ToolRow } from './tool-row.tsx';

export function describeModel({ provider, model, effort }: Pick<Run, 'provider' | 'model' | 'effort'>): string {
  const { requested, used } = effort;
  const asked = requested && requested !== used ? ` (${requested} requested)` : '';
  return dotted(model && `${provider}/${model}`, (used || requested) && `${used ?? 'no'} effort${asked}`);
}

export function Reasoning({ text }: { text: string | undefined }): ReactNode {
  if (!text) return null;
  return (
    <Disclosure className="text-muted" summary="Reasoning">
      <p className="mb-2 ml-1.5 border-l pl-4 wrap-break-word whitespace-pre-wrap text-muted">{text}</p>
    </Disclosure>
  );
}

function Facts({ verb, facts }: { verb: string; facts: { id: string; text: string }[] }): ReactNode {
  if (facts.length === 0) return null;
  return (
    <Disclosure summary={`${verb} ${plural(facts.length, 'fact')}`}>
      <ul className="mb-1 ml-9 list-disc wrap-break-word">
        {facts.map(({ id, text }) => (
          <li key={id}>{text}</li>
        ))}
      </ul>
    </Disclosure>
  );
}

export function Notes({ run }: { run: Run }): ReactNode {
  return run.notes.map((note) => (
    <p key={note} className="mt-1 text-xs wrap-anywhere text-warn">
      <Worded text={inScreenWords(explainNote(note))} />
    </p>
  ));
}

interface FootnoteProps {
  conversationId: string;
  reply: Reply;
  run: Run | undefined;
  turn: ReplyItem['turn'];
}

function Footnote({ conversationId, reply, run, turn }: FootnoteProps): ReactNode {
  const captured = useApi('GET /memories', { query: { conversationId, limit: 200 } }).data?.memories ?? [];
  return (
    <div className="mt-1.5 text-xs text-muted">
      <div className="flex flex-wrap items-center gap-2">
        {dotted(describeModel(reply), cost(turn.costUsd, turn.isWhole ? '' : 'at least '))}
        {reply.stop === 'refused' && <Badge tone="warn">The model refused</Badge>}
      </div>
      {run && <Notes run={run} />}
      <Facts verb="Was given" facts={turn.recalled} />
      <Facts verb="Remembered" facts={captured.filter(({ runId }) => runId === run?.id)} />
    </div>
  );
}

export function ReplyRow({
  conversation,
  item,
}: {
  conversation: Conversation;
  item: ReplyItem & { at: number };
}): ReactNode {
  const { reply, runId, outcomes, turn } = item;
  const nameOf = useNames(conversation.project);
  const run = useOverview(conversation)?.runs.findLast(({ id }) => id === runId);
  return (
    <article>
      {item.opensTurn && <Byline name={nameOf(conversation)} at={item.at} />}
      <Reasoning text={reply.reasoning} />
      {reply.text && (
        <div className={item.opensTurn ? 'pb-1' : 'pt-2 pb-1'}>
          <Markdown text={reply.text} />
        </div>
      )}
      {reply.calls.map((call) => (
        <ToolRow
          key={call.id}
          conversation={conversation}
          call={call}
          outcomes={outcomes}
          run={run}
          footnote={dotted(describeModel(reply), cost(reply.usage.costUsd))}
        />
      ))}
      {reply.calls.length === 0 && <Footnote conversationId={conversation.id} reply={reply} run={run} turn={turn} />}
    </article>
  );
}

/** What had been shown of a reply when it was stopped. */
export function FragmentRow({
  conversation,
  item,
}: {
  conversation: Conversation;
  item: Item & { kind: 'fragment' };
}): ReactNode {
  const nameOf = useNames(conversation.project);
  return (
    <article>
      {item.opensTurn && <Byline name={nameOf(conversation)} at={item.at} />}
      <div className={item.opensTurn ? '' : 'pt-2'}>
        <Markdown text={item.text} />
      </div>
    </article>
  );
}
