import { argument, type Conversation, type Run, type ToolCall } from '@cadre/protocol';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useApi } from '../api/queries.ts';
import { useNames, useOverview } from '../api/workplace.ts';
import { Code, Output } from '../ui/code.tsx';
import { Disclosure } from '../ui/disclosure.tsx';
import { Badge, type State, StateIcon, toneOf } from '../ui/status.tsx';
import { stateOf } from '../work/states.ts';
import { stateAfter, stateWithoutNotice } from './background.ts';
import { AnsweredQuestion, JudgedPlan } from './exchange.tsx';
import type { Outcomes } from './items.ts';
import { standingOf, troubleOf } from './standing.ts';
import { StoredAttachments } from './stored-attachments.tsx';
import { describeCall } from './tool-words.ts';

function marked(mark: string, text: string): string {
  return text.replace(/^/gm, mark);
}

/** Each replacement of an `edit_file`, whether it makes one or a list of them. */
function editsIn(args: ToolCall['args']): [before: string, after: string][] {
  const edits: ToolCall['args'][] = [args, args.edits, args.furtherEdits].flat().map(Object);
  return edits.flatMap((edit): [string, string][] => {
    const [before, after] = [argument(edit, 'oldString'), argument(edit, 'newString')];
    return before === undefined || after === undefined ? [] : [[before, after]];
  });
}

function Arguments({ call: { name, args } }: { call: ToolCall }): ReactNode {
  const content = name === 'write_file' ? argument(args, 'content') : undefined;
  if (content !== undefined) return <Code text={content} language={argument(args, 'path')?.split('.').at(-1)} />;
  const edits = name === 'edit_file' ? editsIn(args) : [];
  if (edits.length > 0) {
    const diffs = edits.map(([before, after]) => `${marked('- ', before)}\n${marked('+ ', after)}`);
    return <Code text={diffs.join('\n\n')} language="diff" />;
  }
  const lines = Object.entries(args).map(
    ([key, value]) => `${key}: ${typeof value === 'string' ? value : JSON.stringify(value)}`,
  );
  return lines.length > 0 && <Code text={lines.join('\n')} />;
}

interface ToolRowProps {
  conversation: Conversation;
  call: ToolCall;
  outcomes: Outcomes;
  run: Run | undefined;
  footnote: string;
}

function CallRow({ conversation, call, outcomes: { results, commands }, run, footnote }: ToolRowProps): ReactNode {
  const result = results.get(call.id);
  const nameOf = useNames(conversation.project);
  const overview = useOverview(conversation);
  const child = overview?.conversations.find(
    ({ id, kind, parentId, parentCallId }) =>
      id === result?.conversationId || (kind !== 'attempt' && parentId === conversation.id && parentCallId === call.id),
  );
  const childState = overview && child && stateOf(overview, child);
  const approvals = useApi('GET /approvals', {}).data?.approvals ?? [];
  const isAsking = approvals.some(({ conversationId }) => conversationId === (child ?? conversation).id);
  const targetId = result?.conversationId ?? child?.id;
  const targetName = child ? nameOf(child) : nameOf(argument(call.args, 'agentId') ?? 'conversation');
  const unanswered: State = run?.endedAt
    ? 'interrupted'
    : isAsking
      ? 'needs_approval'
      : child?.wait
        ? 'waiting'
        : 'running';
  const answered: State = childState === 'held' ? 'held' : result?.isError ? 'failed' : 'completed';
  // One that the call started may be at work again, for its caller or for the user.
  const started = child?.parentCallId === call.id ? child : undefined;
  const resumed = started && started.state !== 'idle' ? standingOf(started)[0] : undefined;
  const { verb, subject } = describeCall(call, nameOf, (id) => commands.get(id)?.line);
  const command = commands.get(result?.commandId ?? '');
  const background = command?.end?.command
    ? stateAfter(command.end.command)
    : command && overview && stateWithoutNotice(overview, run);
  const trouble = started && troubleOf(started);
  const summary = (
    <>
      <StateIcon state={background?.[1] ?? resumed ?? (result ? answered : unanswered)} />
      <span className="truncate">
        <span className="font-medium">{verb}</span> <span className="ml-1 text-muted">{subject}</span>
      </span>
      {background && <Badge tone={toneOf(background[1])}>{background[0]}</Badge>}
    </>
  );
  const link = targetId && (
    <Link
      href={`/c/${targetId}`}
      aria-label={`Open ${targetName}`}
      className="max-w-48 shrink-0 truncate text-xs font-medium text-accent hover:underline"
    >
      Open<span className="@max-lg:hidden"> {targetName}</span>
    </Link>
  );
  return (
    <>
      <Disclosure summary={summary} aside={link}>
        <div className="mb-2 ml-5.5 space-y-1.5">
          <Arguments call={call} />
          {result && <Output text={result.text} />}
          {command?.end && <Output text={command.end.text} />}
          <p className="text-xs text-muted">{footnote}</p>
        </div>
      </Disclosure>
      {trouble && <p className="mb-1 ml-11 line-clamp-2 text-xs wrap-anywhere text-muted">{trouble}</p>}
      {result && (
        <StoredAttachments
          conversationId={conversation.id}
          seq={result.seq}
          attachments={result.attachments}
          className="mt-0.5 mb-2 ml-5.5"
        />
      )}
    </>
  );
}

/** A question or a plan is a row while its card waits below, and stays readable afterwards. */
export function ToolRow(props: ToolRowProps): ReactNode {
  const { call, outcomes, run } = props;
  const result = outcomes.results.get(call.id);
  const isOver = result ?? run?.endedAt;
  const question = isOver && call.name === 'ask_user' && argument(call.args, 'question');
  if (question) return <AnsweredQuestion question={question} answer={result?.answer} failure={result?.text} />;
  const plan = isOver && call.name === 'submit_plan' && argument(call.args, 'plan');
  return plan ? <JudgedPlan plan={plan} result={result} /> : <CallRow {...props} />;
}
