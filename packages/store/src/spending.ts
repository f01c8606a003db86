import type { Usage } from '@cadre/protocol';
import type { AliasedExpression, ExpressionBuilder } from 'kysely';
import { runPrepared } from './prepared.ts';
import type { Db, Schema, Spend } from './schema.ts';

const KEY = ['requestId', 'conversationId', 'day', 'agent', 'model'] as const;
const AMOUNTS = ['inputTokens', 'cachedInputTokens', 'outputTokens', 'unpricedTokens', 'costUsd'] as const;

export type Totals = Pick<Spend, (typeof AMOUNTS)[number]>;

function sums({ fn, lit }: ExpressionBuilder<Schema, 'spend'>): AliasedExpression<number, keyof Totals>[] {
  return AMOUNTS.map((amount) => fn.coalesce(fn.sum<number>(amount), lit(0)).as(amount));
}

/** What model calls have cost, summed by request, conversation, day, agent and model. */
export class Spending {
  readonly #db: Db;

  constructor(db: Db) {
    this.#db = db;
  }

  async add(spend: Spend): Promise<void> {
    await runPrepared(this.#db, `spend ${Object.keys(spend)}`, Object.values(spend), () =>
      this.#db
        .insertInto('spend')
        .values(spend)
        .onConflict((conflict) =>
          conflict
            .columns([...KEY])
            .doUpdateSet((eb) =>
              Object.fromEntries(AMOUNTS.map((name) => [name, eb(`spend.${name}`, '+', eb.ref(`excluded.${name}`))])),
            ),
        ),
    );
  }

  ofRequest(requestId: string): Promise<Totals> {
    return this.#db.selectFrom('spend').select(sums).where('requestId', '=', requestId).executeTakeFirstOrThrow();
  }

  async usdSince(day: string): Promise<number> {
    const query = this.#db.selectFrom('spend').select(({ fn }) => fn.sum<number | null>('costUsd').as('usd'));
    return (await query.where('day', '>=', day).executeTakeFirstOrThrow()).usd ?? 0;
  }

  byConversation(ids: string[]): Promise<(Usage & Pick<Spend, 'conversationId'>)[]> {
    const query = this.#db.selectFrom('spend').select('conversationId').select(sums);
    return query.where('conversationId', 'in', ids).groupBy('conversationId').execute();
  }

  byDay(since: string): Promise<(Totals & Pick<Spend, 'day' | 'agent' | 'model'>)[]> {
    const groups = ['day', 'agent', 'model'] as const;
    const query = this.#db.selectFrom('spend').select(groups).select(sums);
    return query.where('day', '>=', since).groupBy(groups).orderBy('day').execute();
  }
}
