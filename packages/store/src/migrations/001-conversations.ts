import { type ColumnDataType, type Kysely, sql } from 'kysely';

type Columns = Record<string, ColumnDataType | `${ColumnDataType}?`>;

interface TableShape {
  key: string[];
  /** A question mark makes a column nullable. */
  columns: Columns;
  indexes: string[][];
}

const TABLES: Record<string, TableShape> = {
  events: {
    key: ['seq'],
    columns: {
      seq: 'integer',
      at: 'bigint',
      type: 'text',
      conversationId: 'text',
      requestId: 'text?',
      runId: 'text?',
      data: 'json',
    },
    indexes: [['conversationId', 'type']],
  },
  inbox: {
    key: ['id'],
    columns: { id: 'integer', conversationId: 'text', requestId: 'text', state: 'text', message: 'json' },
    indexes: [['conversationId'], ['requestId']],
  },
  conversations: {
    key: ['id'],
    columns: {
      id: 'text',
      kind: 'text',
      agentId: 'text',
      title: 'text',
      project: 'text',
      checkout: 'text',
      parentId: 'text?',
      parentCallId: 'text?',
      rootId: 'text',
      isolated: 'boolean',
      mode: 'text',
      delegate: 'boolean',
      pickedModel: 'text?',
      pickedEffort: 'text?',
      storedModel: 'text?',
      inheritedEffort: 'text?',
      requestId: 'text?',
      createdAt: 'bigint',
      updatedAt: 'bigint',
    },
    indexes: [['parentId', 'parentCallId'], ['rootId'], ['project', 'kind', 'agentId']],
  },
  requests: {
    key: ['id'],
    columns: {
      id: 'text',
      conversationId: 'text',
      checkout: 'text',
      title: 'text',
      pid: 'integer',
      settled: 'boolean',
      halted: 'text?',
      error: 'json?',
      approveAll: 'boolean',
      skipGate: 'boolean',
      runs: 'integer',
      raisedBudget: 'json',
      routedModel: 'text?',
      createdAt: 'bigint',
    },
    indexes: [['settled'], ['halted']],
  },
  runs: {
    key: ['id'],
    columns: {
      id: 'text',
      conversationId: 'text',
      requestId: 'text',
      agent: 'text',
      status: 'text',
      provider: 'text?',
      model: 'text?',
      effort: 'json',
      notes: 'json',
      text: 'text',
      error: 'json?',
      startedAt: 'bigint',
      endedAt: 'bigint?',
    },
    indexes: [
      ['conversationId', 'id'],
      ['requestId', 'status'],
    ],
  },
  approvals: {
    key: ['id'],
    columns: {
      id: 'text',
      key: 'text',
      conversationId: 'text',
      rootId: 'text',
      requestId: 'text',
      agent: 'text',
      project: 'text',
      question: 'json',
      status: 'text',
      answer: 'json?',
      createdAt: 'bigint',
    },
    indexes: [['conversationId', 'key'], ['status']],
  },
  changes: {
    key: ['id'],
    columns: {
      id: 'text',
      requestId: 'text',
      conversationId: 'text',
      runId: 'text',
      taskId: 'text?',
      agent: 'text',
      title: 'text',
      project: 'text',
      status: 'text',
      files: 'json',
      work: 'json?',
      ref: 'text?',
      reason: 'text?',
      gate: 'json?',
      head: 'text?',
      rounds: 'integer',
      unfinished: 'boolean',
      createdAt: 'bigint',
      updatedAt: 'bigint',
    },
    indexes: [['requestId'], ['conversationId'], ['project', 'id']],
  },
  drafts: {
    key: ['conversationId'],
    columns: {
      conversationId: 'text',
      changeId: 'text',
      target: 'text',
      isolated: 'boolean',
      worktree: 'text?',
      base: 'text?',
      conflicts: 'json',
      resetTo: 'text?',
      head: 'text?',
      touched: 'json',
      seen: 'text?',
      writing: 'text?',
      unmeasuredFrom: 'text?',
      reliedOn: 'json',
      startedAt: 'bigint',
    },
    indexes: [],
  },
  tasks: {
    key: ['id'],
    columns: {
      id: 'text',
      label: 'text',
      project: 'text',
      requestId: 'text',
      assignerId: 'text',
      teamId: 'text?',
      phase: 'integer',
      title: 'text',
      brief: 'text',
      agentId: 'text?',
      member: 'text?',
      dependsOn: 'json',
      status: 'text',
      blocked: 'text?',
      conversationId: 'text?',
      result: 'text?',
      createdAt: 'bigint',
    },
    indexes: [['project', 'status'], ['teamId'], ['requestId'], ['conversationId'], ['assignerId']],
  },
  teams: {
    key: ['id'],
    columns: {
      id: 'text',
      leadId: 'text',
      requestId: 'text',
      goal: 'text',
      status: 'text',
      leadWarned: 'boolean',
      phases: 'json',
      phase: 'integer',
      createdAt: 'bigint',
    },
    indexes: [['leadId'], ['requestId'], ['status']],
  },
  members: {
    key: ['conversationId'],
    columns: {
      conversationId: 'text',
      teamId: 'text',
      name: 'text',
      plan: 'text',
      feedback: 'text',
      stopped: 'boolean',
    },
    indexes: [['teamId']],
  },
  notes: {
    key: ['rootId', 'category', 'key'],
    columns: { rootId: 'text', category: 'text', key: 'text', value: 'text', author: 'text', updatedAt: 'bigint' },
    indexes: [],
  },
  jobs: {
    key: ['id'],
    columns: {
      id: 'text',
      kind: 'text',
      requestId: 'text',
      conversationId: 'text',
      input: 'json',
      status: 'text',
      outcome: 'text?',
    },
    indexes: [
      ['requestId', 'status'],
      ['conversationId', 'kind'],
    ],
  },
  projects: {
    key: ['path'],
    columns: { path: 'text', trusted: 'json', allowed: 'json', gateDeclined: 'boolean', usedAt: 'bigint' },
    indexes: [],
  },
  spend: {
    key: ['requestId', 'conversationId', 'day', 'agent', 'model'],
    columns: {
      requestId: 'text',
      conversationId: 'text',
      day: 'text',
      agent: 'text',
      model: 'text',
      inputTokens: 'bigint',
      cachedInputTokens: 'bigint',
      outputTokens: 'bigint',
      unpricedTokens: 'bigint',
      costUsd: 'double precision',
    },
    indexes: [['day'], ['conversationId']],
  },
};

export async function up(db: Kysely<unknown>): Promise<void> {
  for (const [name, { key, columns, indexes }] of Object.entries(TABLES)) {
    let table = db.schema.createTable<string>(name).addPrimaryKeyConstraint(`${name}_key`, key as never[]);
    for (const [column, type] of Object.entries(columns)) {
      const dataType = type.replace('?', '') as ColumnDataType;
      table = table.addColumn(column, dataType, (builder) => (type.endsWith('?') ? builder : builder.notNull()));
    }
    await table.execute();
    for (const index of indexes) {
      await db.schema
        .createIndex(`${name}_by_${index.join('_')}`)
        .on(name)
        .columns(index)
        .execute();
    }
  }
  await db.schema
    .createIndex('roots_by_recency')
    .on('conversations')
    .columns(['project', 'updatedAt'])
    .where(sql.ref('parentId'), 'is', null)
    .execute();
}
