import type { Conversation, Message } from '@cadre/protocol';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useAgents } from '../api/workplace.ts';
import { Output } from '../ui/code.tsx';
import { Disclosure } from '../ui/disclosure.tsx';
import { Markdown } from '../ui/markdown.tsx';
import { isRoot } from '../work/family.ts';
import { AttachmentPreview } from './attachments.tsx';
import { ForgeText } from './forge-text.tsx';
import { RewindButton } from './rewind.tsx';
import { StoredAttachments } from './stored-attachments.tsx';

/** Each source's heading, and whether it is an instruction to read rather than bookkeeping to fold away. */
const SOURCES: Record<Exclude<Message['source'], 'user'>, [heading: string, startsOpen: boolean]> = {
  brief: ['Brief', true],
  handoff: ['Handoff', true],
  task: ['Task', true],
  mail: ['Message', true],
  result: ['Result', false],
  forge: ['From the forge', true],
  gate: ['From the gate', false],
  hook: ['From a hook', false],
  notice: ['Note to the agent', false],
  summary: ['Earlier messages were summarised', false],
};

/** A model knows a task by its id, and the user by its title. */
const TASK_BY_ID = /^Task \w+ \((.*?)\) (?=completed|failed)/;

/** The others are Markdown. */
const BODIES: Partial<Record<Message['source'], typeof Markdown>> = { gate: Output, hook: Output, forge: ForgeText };

function UserMessage({
  action,
  message,
  children,
}: {
  action?: ReactNode;
  message: Message;
  children: ReactNode;
}): ReactNode {
  return (
    <article aria-label="You" className="group mt-5 mb-1 flex items-start justify-end gap-1">
      {action}
      <div className="flex max-w-[calc(100%-2.25rem)] flex-col items-end gap-1.5">
        {message.text && (
          <p className="max-w-full rounded-xl bg-wash px-3.5 py-2 text-base wrap-break-word whitespace-pre-wrap">
            {message.text}
          </p>
        )}
        {children}
      </div>
    </article>
  );
}

export function UnreadMessage({ message }: { message: Message }): ReactNode {
  return (
    <UserMessage message={message}>
      {message.attachments?.map((attachment, position) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a sent message never changes
        <AttachmentPreview key={position} attachment={attachment} className="max-h-32" />
      ))}
      <span className="text-xs text-muted">Not read yet</span>
    </UserMessage>
  );
}

interface MessageRowProps {
  conversation: Conversation;
  message: Message;
  seq: number;
  at: number;
}

export function MessageRow(props: MessageRowProps): ReactNode {
  const { conversation, message, seq } = props;
  const { source, text, conversationId, command, attachments } = message;
  const agents = useAgents(conversation.project);
  if (source === 'user') {
    return (
      <UserMessage message={message} action={isRoot(conversation) && <RewindButton {...props} />}>
        <StoredAttachments
          conversationId={conversation.id}
          seq={seq}
          attachments={attachments}
          className="justify-end"
        />
      </UserMessage>
    );
  }
  const from = agents?.find(({ id }) => id === message.from)?.name ?? message.from;
  const [heading, startsOpen] = command ? ['Command ended', false] : SOURCES[source];
  const Body = command ? Output : (BODIES[source] ?? Markdown);
  const link = conversationId && from && (
    <Link
      href={`/c/${conversationId}`}
      className="max-w-40 shrink-0 truncate text-xs font-medium text-accent hover:underline"
    >
      Open {from}
    </Link>
  );
  const summary = (
    <span className="truncate text-muted">
      <span className="font-medium text-ink">{from ? `${heading} from ${from}` : heading}</span>
      {!startsOpen && <span className="ml-2">{text.replace(TASK_BY_ID, '“$1” ').slice(0, 200)}</span>}
    </span>
  );
  return (
    <article className="my-2 rounded-lg border bg-panel px-2.5 py-0.5">
      <Disclosure summary={summary} aside={link} startsOpen={startsOpen}>
        <div className="px-1 pb-2">
          <Body text={text} />
        </div>
      </Disclosure>
    </article>
  );
}
