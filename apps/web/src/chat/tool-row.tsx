import type { Conversation, ToolCall, ToolResult } from '@cadre/protocol';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useApi } from '../api/queries.ts';
import { useNames, useOverview } from '../api/workplace.ts';
import { Code, Output } from '../ui/code.tsx';
import { Disclosure } from '../ui/disclosure.tsx';
import { type State, StateIcon } from '../ui/status.tsx';
import { describeCall } from './tool-words.ts';
import { stateOf } from './work.ts';

function marked(mark: string, text: string): string {
  return text.replace(/^/gm, mark);
}

function Arguments({ call: { name, args } }: { call: ToolCall }): ReactNode {
  const { path, content, oldString, newString } = args;
  if (name === 'write_file' && typeof content === 'string')
    return <Code text={content} language={String(path).split('.').at(-1)} />;
  if (name === 'edit_file' && typeof oldString === 'string' && typeof newString === 'string') {
    return <Code text={`${marked('- ', oldString)}\n${marked('+ ', newString)}`} language="diff" />;
  }
  const lines = Object.entries(args).map(
    ([key, value]) => `${key}: ${typeof value === 'string' ? value : JSON.stringify(value)}`,
  );
  return lines.length > 0 && <Code text={lines.join('\n')} />;
}

interface ToolRowProps {
  conversation: Conversation;
  call: ToolCall;
  result: ToolResult | undefined;
  isRunOver: boolean;
  footnote: string;
}

export function ToolRow({ conversation, call, result, isRunOver, footnote }: ToolRowProps): ReactNode {
  const nameOf = useNames(conversation.project);
  const overview = useOverview(conversation);
  const child = overview?.conversations.find(
    ({ id, parentId, parentCallId }) =>
      id === result?.conversationId || (parentId === conversation.id && parentCallId === call.id),
  );
  const childState = overview && child && stateOf(overview, child);
  const approvals = useApi('GET /approvals', {}).data?.approvals ?? [];
  const isAsking = approvals.some(({ conversationId }) => conversationId === (child ?? conversation).id);
  const targetId = result?.conversationId ?? child?.id;
  const targetName = child ? nameOf(child) : nameOf(String(call.args.agentId ?? 'conversation'));
  const unanswered: State = isRunOver ? 'interrupted' : isAsking ? 'needs_approval' : 'running';
  const answered: State = result?.isError ? 'failed' : childState === 'held' ? 'held' : 'completed';
  const { verb, subject } = describeCall(call, nameOf);
  const summary = (
    <>
      <StateIcon state={result ? answered : unanswered} />
      <span className="truncate">
        <span className="font-medium">{verb}</span> <span className="ml-1 text-muted">{subject}</span>
      </span>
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
    <Disclosure summary={summary} aside={link}>
      <div className="mb-2 ml-5.5 space-y-1.5">
        <Arguments call={call} />
        {result && <Output text={result.text} />}
        <p className="text-xs text-muted">{footnote}</p>
      </div>
    </Disclosure>
  );
}
