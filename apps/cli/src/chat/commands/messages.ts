import { isAbsolute, join } from 'node:path';
import { AUTO_MODEL, CadreError } from '@cadre/protocol';
import { withFiles } from '../../terminal/attachments.ts';
import { readAttempts } from '../../terminal/attempts.ts';
import type { Passage } from '../passage.ts';
import type { Chat, Command } from './command.ts';

const DEFAULT_MODEL = 'default';
const MAX_MODELS = 30;

function plan({ session }: Chat, text: string): Promise<void> {
  if (!text) throw new CadreError('invalid-input', 'Say what to plan: /plan MESSAGE');
  if (session.picked.parentId) throw new CadreError('invalid-input', 'Only the lead can be asked for a plan.');
  return session.send(text, { plan: true });
}

function attempts({ session }: Chat, argument: string): Promise<void> {
  const [, which, text] = /^((?:[^\s,]+,\s*)*\S+)\s+(.+)/s.exec(argument) ?? [];
  if (!which || !text)
    throw new CadreError('invalid-input', 'Say how often or on which models, and what: /attempts 3 MESSAGE');
  if (session.picked.parentId) throw new CadreError('invalid-input', 'Only the lead can be asked for attempts.');
  return session.send(text, { attempts: readAttempts(which) });
}

/** As it is completed, or as a terminal writes a file that is dropped on it. */
function pathIn(typed: string, project: string, userHome: string): string {
  const path = /^(['"])(.*)\1$/.exec(typed)?.[2] ?? typed.replace(/^@/, '').replace(/\\(.)/g, '$1');
  if (path.startsWith('~/')) return join(userHome, path.slice(2));
  return isAbsolute(path) ? path : join(project, path);
}

async function attach({ cadre, session }: Chat, typed: string): Promise<void> {
  if (!typed && session.attachments.length === 0) throw new CadreError('invalid-input', 'Say which file: /attach FILE');
  const path = pathIn(typed, session.snapshot.self.project, cadre.places.userHome);
  session.attachments = typed ? await withFiles(session.attachments, [path]) : [];
}

async function listModels({ cadre, session, show }: Chat): Promise<void> {
  const { providers, defaultModel } = await cadre.providers.list();
  const rows = providers.flatMap(({ id, models, problem }): Passage[] => {
    const names = models.filter(({ enabled }) => enabled).map((model) => `  ${id}/${model.id}`);
    const more = names.length > MAX_MODELS ? [`  and ${names.length - MAX_MODELS} more of ${id}`] : [];
    return problem ? [[`  ${id}: ${problem}`, 'red']] : [...names.slice(0, MAX_MODELS), ...more].map((row) => [row]);
  });
  show([
    [`The model is ${session.picked.pickedModel ?? 'the default'}. /model NAME picks one of these:`],
    [`  ${DEFAULT_MODEL}: the agent’s own${defaultModel ? `, or else ${defaultModel}` : ''}`],
    [`  ${AUTO_MODEL}: a tier for each request`],
    ...rows,
  ]);
}

async function pickModel(chat: Chat, name: string): Promise<void> {
  if (!name) return listModels(chat);
  const { cadre, session } = chat;
  await cadre.conversations.update(session.picked.id, { model: name === DEFAULT_MODEL ? null : name });
  session.say(`The model is now ${name}.`);
}

async function retry({ cadre, session }: Chat): Promise<void> {
  const { id, halt } = session.picked;
  await session.keepGoing(await cadre.requests.resume(id, { requestId: halt?.requestId }));
}

async function giveUp({ cadre, session }: Chat): Promise<void> {
  const { halt } = session.snapshot.self;
  if (!halt) throw new CadreError('conflict', 'Nothing here has stopped. Escape interrupts what is at work.');
  await cadre.conversations.interrupt(halt.conversationId, halt.requestId);
  await session.keepGoing(halt.requestId);
}

export const MESSAGE_COMMANDS: Command[] = [
  { name: '/plan', takes: 'MESSAGE', does: 'Change nothing until you approve a plan', run: plan },
  { name: '/team', takes: 'GOAL', does: 'Propose a team', run: ({ session }, goal) => session.send(`/team ${goal}`) },
  { name: '/attempts', takes: 'N MESSAGE', does: 'Try N times, or on a/b,c/d; the best lands', run: attempts },
  { name: '/attach', takes: '[FILE]', does: 'Add a file to the next message, or drop them all', run: attach },
  { name: '/model', takes: '[NAME]', does: 'Pick the model, or list them', run: pickModel },
  { name: '/retry', does: 'Go on after a failure or a spent budget', run: retry },
  { name: '/dismiss', does: 'Give up what has stopped', run: giveUp },
];
