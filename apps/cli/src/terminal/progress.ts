import { headline } from '@cadre/core';
import {
  type Approval,
  type CadreEvent,
  type Change,
  type GateResult,
  latestFindings,
  type StoredEvent,
} from '@cadre/protocol';
import { Activities, describeCall, nameOf } from './activities.ts';
import { describeRedefined, landingLine } from './changes.ts';
import { describeWait } from './halts.ts';
import { findingLines } from './opinions.ts';
import { describeEnd, describeLeft } from './outcomes.ts';
import type { tell } from './output.ts';

export type ProgressLine = Parameters<typeof tell>;

const NAMES_A_FAILURE = /^\s*(\w*Error\b|error[:[]|(--- )?FAIL|not ok\b)/;

/** The end of a check's output is often only a count or a version. */
function gistOf(output: string): string {
  const lines = output.trim().split('\n');
  return headline(lines.find((line) => NAMES_A_FAILURE.test(line))?.trim() ?? lines.slice(-2).join(' '));
}

function gateLines(result: GateResult | null): ProgressLine[] {
  if (!result) return [['gate: running', 'dim']];
  if (result.status === 'green') return [['gate: green', 'green']];
  if (result.status === 'stopped') return [['gate: stopped', 'dim']];
  const failed = result.checks.filter(({ status }) => status !== 'passed' && status !== 'skipped');
  return failed.map(({ name, status, output, hint }) => {
    const failure = `gate: ${name} ${status.replace('-', ' ')}: ${gistOf(output)}`;
    return [[failure, hint, describeRedefined(result)].filter(Boolean).join('\n  '), 'red'];
  });
}

function changeLines(change: Change): ProgressLine[] {
  const { agent, status, reason } = change;
  if (status === 'landed') return [landingLine(change)];
  if (status !== 'reopened') return [];
  const findings = change.gate?.status === 'red' ? [] : findingLines(latestFindings(change.reviews));
  // Held work that is taken up again was sent back by nobody.
  const what = change.rounds === 0 && !change.gate ? 'goes on with work that has not landed' : 'sent back to work';
  return [[[`${agent}: ${what}. ${reason}`, ...findings].join('\n  '), 'yellow']];
}

/** What `--yes` has settled, and so nobody was shown. */
function unseenLines({ agent, question, answer }: Approval): ProgressLine[] {
  if (question.kind === 'plan' && answer) return [[`${agent} plans:\n${question.plan}`]];
  return question.kind === 'question' && answer ? [[`${agent}: nobody is there to answer, so it decides.`, 'dim']] : [];
}

/** Turns the events of some requests into lines that say who is doing what. */
export class Progress {
  readonly #requestIds: string[];
  readonly #names = new Map<string, string>();
  readonly #activities = new Activities();
  /** The conversations that were handed the request. Their replies are not in its report. */
  readonly #handedTo = new Set<string>();
  readonly #since = Date.now();
  readonly #states = new Map<string, string>();

  constructor(requestIds: string[]) {
    this.#requestIds = requestIds;
  }

  linesFor(event: CadreEvent): ProgressLine[] {
    this.#activities.take(event);
    if (event.type === 'delta' || event.type === 'retry') return [];
    return this.#requestIds.includes(event.requestId ?? '') ? this.#storedLines(event) : [];
  }

  /** A line for each agent that is at work. */
  now(): string[] {
    return [...this.#names].flatMap(([id, name]) => {
      const activity = this.#activities.of(id);
      return activity ? `${name}: ${activity}` : [];
    });
  }

  #storedLines({ type, data, conversationId }: StoredEvent): ProgressLine[] {
    if (type === 'conversation') this.#names.set(data.id, nameOf(data));
    if (type === 'run' && !this.#names.has(conversationId)) this.#names.set(conversationId, data.agent);
    const name = this.#names.get(conversationId) ?? 'agent';
    if (type === 'entry' && data.kind === 'message' && data.source === 'handoff') this.#handedTo.add(conversationId);
    if (type === 'entry' && data.kind === 'reply' && (data.calls.length > 0 || this.#handedTo.has(conversationId))) {
      const said: ProgressLine[] = data.text.trim() ? [[`${name}: ${data.text.trim()}`]] : [];
      return [...said, ...data.calls.map((call): ProgressLine => [`${name}: ${describeCall(call)}`, 'dim'])];
    }
    if (type === 'entry' && data.kind === 'result' && data.isError)
      return [[`${name}: a call failed. ${headline(data.text)}`, 'yellow']];
    if (type === 'entry' && data.kind === 'result')
      return describeLeft(data).map((line) => [`${name}: ${line}`, 'dim']);
    if (type === 'entry' && data.kind === 'message' && data.command)
      return [[`${name}: ${describeEnd(data.command)}`, 'dim']];
    if (type === 'approval' && data.createdAt >= this.#since && !this.#states.has(data.id) && this.#hasChanged(data))
      return unseenLines(data);
    if (type === 'run' && data.error) return [[`${name}: failed. ${headline(data.error.message)}`, 'red']];
    if (type === 'run' && this.#hasChanged({ id: data.id, status: data.wait ? describeWait(data.wait) : '' }))
      return data.wait ? [[`${name}: ${describeWait(data.wait)}`, 'yellow']] : [];
    if (type === 'gate') return gateLines(data.result);
    if (type === 'change' && this.#hasChanged(data))
      return changeLines({ ...data, agent: this.#names.get(data.conversationId) ?? data.agent });
    if (type === 'job' && ['install', 'branch'].includes(data.kind) && data.status === 'done')
      return [[`${data.outcome}`]];
    if (type === 'task' && this.#hasChanged(data) && data.status !== 'pending')
      return [[`task: ${data.title} (${data.status.replace('_', ' ')})`]];
    return [];
  }

  #hasChanged({ id, status }: { id: string; status: string }): boolean {
    const before = this.#states.get(id);
    this.#states.set(id, status);
    return before !== status;
  }
}
