import { type Conversation, type Message, TOOL_GROUPS } from '@cadre/protocol';
import type { Records } from '@cadre/store';
import { NEW_WORK } from '../agent/asked.ts';
import type { Conclusion, Context, Role, Story } from '../agent/parts.ts';
import type { RunActor } from '../agent/run.ts';
import type { Step, Transcript } from '../agent/transcript.ts';
import { workCutShort } from '../changes/cut-short.ts';
import { describeHeld } from '../changes/wording.ts';
import type { Actor } from '../requests/actor.ts';
import { localDay } from '../requests/budget.ts';
import { post } from '../requests/mail.ts';
import { describeRoster, listedAgents, nameOf } from '../requests/roster.ts';
import { type Ending, endRun } from '../requests/runs.ts';
import { COLLEAGUE, type Duties, SPECIALIST, SUB_CONVERSATION } from '../router/duties.ts';
import { REVIEWER } from '../router/review.ts';
import { describeTeamOf } from '../team/describe.ts';
import { CARD, MEMBER } from '../team/duties.ts';
import { stopHooks } from '../tools/hooks/ending-hooks.ts';
import { canDelegate } from '../tools/offer.ts';
import type { Kit } from '../tools/tool.ts';
import { queueCapture } from './capture.ts';
import { describeDue, instructionsDue } from './later-instructions.ts';
import { describeMode, describePlanning, describePublishing } from './modes.ts';
import { withCommand } from './slash-commands.ts';
import { SURROUNDINGS, surroundingsOf } from './surroundings.ts';

export const DUTIES: Record<Conversation['kind'], Duties> = {
  home: COLLEAGUE,
  chat: COLLEAGUE,
  specialist: SPECIALIST,
  sub: SUB_CONVERSATION,
  card: CARD,
  member: MEMBER,
  reviewer: REVIEWER,
  attempt: SPECIALIST,
};

const RECALLING: Message['source'][] = [...NEW_WORK, 'mail'];

/** The latest of each section. */
function toldIn(messages: Message[]): Context {
  return Object.assign({}, ...messages.map(({ context }) => context));
}

/** What recall attached to a step, or memory's tools gave it. */
function memoriesIn(step: Step): string[] {
  if (step.message) return step.message.context?.memory ? [step.message.context.memory] : [];
  const calls = step.reply.calls.filter(({ name }) => TOOL_GROUPS.memory.some((tool) => tool === name));
  return calls.flatMap(({ id }) => step.results.get(id)?.text ?? []);
}

/** A delegator has seen none of the run's replies, and the user has seen each. */
export function resultOf({ parentId }: Conversation, { answers }: Story): string {
  return parentId ? answers.all : answers.last;
}

/** Ends a run, and passes its outcome on to the conversation that set it going. */
export async function finish(tx: Records, { id, conversation }: Actor, ending: Ending): Promise<void> {
  const run = await endRun(tx, id, ending);
  const text = run && (await DUTIES[conversation.kind].report?.(tx, conversation, run));
  if (!text || !conversation.parentId) return;
  const letter = { source: 'result', from: nameOf({ conversation }), conversationId: conversation.id, text } as const;
  await post(tx, { conversationId: conversation.parentId, requestId: run.requestId }, letter);
}

/** What every run does, with the duties of its kind of conversation: hooks, recall, landing and remembering. */
export class ConversationRole implements Role {
  readonly #kit: Kit & { actor: RunActor };
  readonly #duties: Duties;
  /** The names of its tools. */
  readonly #tools: string[];
  readonly #notes: Set<string>;

  constructor(kit: Kit & { actor: RunActor }, tools: string[], notes: Set<string>) {
    this.#kit = kit;
    this.#duties = DUTIES[kit.actor.conversation.kind];
    this.#tools = tools;
    this.#notes = notes;
  }

  async receive(mail: Message[], { transcript }: Story): Promise<(tx: Records) => Promise<Message[]>> {
    const messages: Message[] = [];
    for (const message of mail) messages.push(await withCommand(this.#kit, await this.#screened(message)));
    const told = toldIn(transcript.messages);
    const isNewWork = !told.workspace || messages.some(({ source }) => NEW_WORK.includes(source));
    const [recall, surroundings, instructions] = await Promise.all([
      this.#recall(messages, transcript),
      isNewWork ? surroundingsOf(this.#kit, this.#tools, told) : {},
      instructionsDue(this.#kit, transcript.steps, told),
    ]);
    return async (tx) => {
      const last = messages.at(-1) as Message;
      const effects = await this.#duties.onMail?.(tx, this.#kit.actor.conversation, messages);
      const context = {
        ...(await this.#untold(tx, told, surroundings)),
        ...instructions,
        ...recall.context,
        ...effects,
        ...last.context,
      };
      return [...messages.slice(0, -1), { ...last, ...recall, context }];
    };
  }

  async news({ transcript }: Story): Promise<Message | undefined> {
    const told = transcript.steps.findLast(({ message }) => message?.context?.mode)?.message?.context?.mode;
    const mode = describeMode(this.#kit.actor.conversation, this.#tools);
    const instructions = await instructionsDue(this.#kit, transcript.steps, toldIn(transcript.messages));
    const isNewMode = told && told !== mode;
    const text = [isNewMode && 'The mode has changed.', describeDue(instructions)].filter(Boolean).join(' ');
    const context = { ...(isNewMode && { mode }), ...instructions };
    return text ? { kind: 'message', source: 'notice', text, context } : undefined;
  }

  async reminders(records: Records, kept: Message[], { transcript }: Story): Promise<Context> {
    const surroundings = Object.entries(toldIn(transcript.messages)).filter(([name]) => SURROUNDINGS.includes(name));
    const team = await describeTeamOf(records, this.#kit.actor.conversation.id);
    const told = toldIn(kept);
    return {
      ...(await this.#untold(records, told, Object.fromEntries(surroundings))),
      ...(await instructionsDue(this.#kit, transcript.steps, told)),
      ...(team && { team }),
    };
  }

  /** A hook or the gate that is not satisfied says so by mail, like everyone else. */
  async conclude(story: Story): Promise<Conclusion> {
    const run = { ...this.#kit, notes: this.#notes, story };
    await this.#duties.onReplyEnd?.(run);
    if ((await stopHooks(run)) || (await this.#duties.beforeLanding?.(run))) return 'go-on';
    const delivered = await this.#kit.workspace.deliver();
    if (delivered === 'sent-back') return 'go-on';
    return (await this.#duties.afterLanding?.(run, delivered)) ?? 'may-end';
  }

  async complete(tx: Records, story: Story): Promise<void> {
    const { actor, settings } = this.#kit;
    await queueCapture(tx, actor, settings, story.told);
    await finish(tx, actor, {
      status: 'completed',
      text: resultOf(actor.conversation, story),
      notes: [...this.#notes],
      error: null,
    });
  }

  /**
   * What changes over a conversation's life goes in its messages, which keeps the prompt's prefix stable.
   * Gives the sections that the model has not been `told` already.
   */
  async #untold(records: Records, told: Context, surroundings: Context): Promise<Context> {
    const { actor, workspace } = this.#kit;
    const { conversation } = actor;
    const { needsPlan, publishes, conversationId } = await records.requests.get(actor.requestId);
    const publishing =
      conversationId === conversation.id && describePublishing(publishes, told.pull_request !== undefined);
    const cutShort = canDelegate(this.#tools) && (await workCutShort(records, conversation));
    const current: Context = {
      date: localDay(),
      ...surroundings,
      ...(canDelegate(this.#tools) && { roster: this.#roster(), mode: describeMode(conversation, this.#tools) }),
      ...((needsPlan || told.plan_first) && { plan_first: describePlanning(conversation, needsPlan) }),
      ...(publishing && { pull_request: publishing }),
      ...(await this.#duties.context?.(records, conversation)),
      ...(workspace.writing.held && { held_work: describeHeld(workspace.writing.held) }),
      ...(cutShort && { stopped_specialists: cutShort }),
    };
    return Object.fromEntries(Object.entries(current).filter(([name, text]) => told[name] !== text));
  }

  #roster(): string {
    const { conversation, settings } = this.#kit.actor;
    const others = settings().agents.filter(({ id, enabled }) => enabled && id !== conversation.agentId);
    const shown = this.#tools.includes('find_tools') ? listedAgents(others) : others;
    return (
      describeRoster(shown) +
      (shown.length < others.length ? `\nfind_tools finds ${others.length - shown.length} more.` : '')
    );
  }

  async #screened(message: Message): Promise<Message> {
    if (message.source !== 'user') return message;
    const { objection, context } = await this.#kit.hooks.screen(message.text);
    if (objection) return { kind: 'message', source: 'hook', from: 'UserPromptSubmit', text: objection };
    return context ? { ...message, context: { ...message.context, hook: context } } : message;
  }

  async #recall(messages: Message[], transcript: Transcript): Promise<Pick<Message, 'context' | 'recalled'>> {
    const { memory, actor } = this.#kit;
    const { steps } = transcript;
    // A `/team` message is in the transcript before any run has answered it.
    const unanswered = steps
      .slice(steps.findLastIndex(({ reply }) => reply) + 1)
      .flatMap(({ message }) => message ?? []);
    const query = [...unanswered, ...messages]
      .flatMap(({ source, text }) => (RECALLING.includes(source) ? text : []))
      .join('\n');
    const told = steps.flatMap(memoriesIn);
    if (!query && told.length === 0) return {};
    const block = await memory.recall({ query, project: actor.conversation.project, told });
    return block ? { context: { memory: block.text }, recalled: block.facts } : {};
  }
}
