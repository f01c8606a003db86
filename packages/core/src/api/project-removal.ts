import { rm } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { CadreError } from '@cadre/protocol';
import type { Records } from '@cadre/store';
import { Repository } from '@cadre/workspace';
import { listed } from '../base/text.ts';
import { unsettled } from '../changes/change.ts';
import { repositoryOptions } from '../changes/surroundings.ts';
import { realFolder } from '../host/locate.ts';
import type { Services } from '../host/services.ts';
import { isTour } from '../tour/settings.ts';
import type { Board } from './board.ts';
import type { Branches } from './branches.ts';
import type { Conversations } from './conversations.ts';

interface Removers {
  conversations: Conversations;
  board: Board;
  branches: Branches;
}

async function requireNothingOpen(records: Records, project: string): Promise<void> {
  const refuse = (why: string): CadreError =>
    new CadreError('conflict', `${basename(project)} cannot be removed yet: ${why}`);
  const titles = (items: { title: string }[]): string =>
    listed([...new Set(items.map(({ title }) => `“${title}”`))], 3);
  const open = await records.requests.all({ settled: false });
  const here = await records.conversations.all({ id: open.map(({ conversationId }) => conversationId), project });
  const atWork = open.filter(({ conversationId }) => here.some(({ id }) => id === conversationId));
  if (atWork.length > 0) throw refuse(`${titles(atWork)} is under way. Stop it, or let it finish.`);
  const unlanded = (await unsettled(records)).filter((change) => change.project === project && change.files.length > 0);
  const held = unlanded.filter(({ status }) => status === 'held');
  if (held.length > 0) throw refuse(`its work on ${titles(held)} is held. Land or discard it under Changes.`);
  if (unlanded.length > 0)
    throw refuse(`its work on ${titles(unlanded)} has stopped halfway. Go on with it, or give it up.`);
}

async function removeConversations(
  { store }: Services,
  { conversations, board }: Removers,
  project: string,
): Promise<void> {
  const ids = (await store.read.conversations.all({ project, parentId: null, isDeleted: false })).map(({ id }) => id);
  // Cards outlast their conversation, and a home thread is only emptied. Here both go too.
  await store.write((tx) => tx.requests.updateAll({ conversationId: ids, isCard: true }, { isCard: false }));
  for (const id of ids) await conversations.remove(id);
  for (const { id } of await store.read.tasks.all({ project })) await board.remove(id);
  await store.write((tx) => tx.conversations.updateAll({ project, isDeleted: false }, { isDeleted: true, title: '' }));
}

/** The tour's sample is Cadre's own, and nothing of it can be shown without its files. */
async function removeSample(services: Services, project: string): Promise<void> {
  await services.store.write((tx) => tx.changes.remove({ project }));
  await Repository.forget(project, repositoryOptions(services));
  await rm(dirname(project), { recursive: true, force: true, maxRetries: 3 });
}

/** The project stays listed until the last step, so that a removal that was cut short can be repeated. */
export async function removeProject(
  services: Services,
  removers: Removers,
  cwd: string,
  withConversations: boolean,
): Promise<void> {
  const { store, places } = services;
  const project = (await store.read.projects.find(cwd))?.path ?? realFolder(services, cwd);
  const isSample = isTour(places, { project });
  await requireNothingOpen(store.read, project);
  for (const { id } of await store.read.branches.all({ project })) await removers.branches.forget(id);
  if (withConversations || isSample) await removeConversations(services, removers, project);
  if (isSample) await removeSample(services, project);
  await store.write((tx) => tx.projects.remove({ path: project }));
}
