import { NOTE_CATEGORIES } from '@cadre/protocol';
import * as z from 'zod';
import { nameOf } from '../requests/roster.ts';
import { defineTool, text } from './tool.ts';

export const MEMORY_TOOLS = [
  defineTool({
    name: 'write_team_memory',
    description: 'Save a note for the other agents on this job.',
    args: () => ({ category: z.enum(NOTE_CATEGORIES), key: text().max(200), value: text().max(20_000) }),
    order: 'ordered',
    needs: ['actor'],
    run:
      async (note, { actor }) =>
      async (tx) => {
        await tx.putNote({ ...note, rootId: actor.conversation.rootId, author: nameOf(actor), updatedAt: Date.now() });
        return 'Saved.';
      },
  }),
  defineTool({
    name: 'read_team_memory',
    description: 'Read the notes of the agents on this job.',
    args: () => ({ category: z.enum(NOTE_CATEGORIES).optional(), key: z.string().trim().optional() }),
    needs: ['actor'],
    async run({ category, key }, { actor }) {
      const notes = await actor.store.read.notes.all({
        rootId: actor.conversation.rootId,
        category,
        key: key || undefined,
      });
      return (
        notes.map((note) => `[${note.category}] ${note.key} (${note.author}): ${note.value}`).join('\n') || 'No notes.'
      );
    },
  }),
  defineTool({
    name: 'memory_search',
    description: 'Search remembered facts and earlier conversations.',
    args: () => ({ query: text(), limit: z.int().positive().optional() }),
    needs: ['actor', 'memory'],
    run: (args, { actor: { conversation }, memory }) =>
      memory.search({ ...args, project: conversation.project, conversationId: conversation.id }),
  }),
  defineTool({
    name: 'memory_expand',
    description: 'Read a memory in full.',
    args: () => ({ id: z.coerce.string().trim() }),
    needs: ['actor', 'memory'],
    run: ({ id }, { actor, memory }) => memory.expand({ id, project: actor.conversation.project }),
  }),
];
