import { CadreError, type Call, CheckResult } from '@cadre/protocol';
import * as z from 'zod';

const objectId = z.string().regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/);
const relativePath = z.string().refine((path) => !path.startsWith('/') && !path.split('/').includes('..'));
/** Above the excerpt that a command's result holds. */
const LONGEST_TEXT = 100_000;
const text = z.string().max(LONGEST_TEXT);
const checks = z.array(CheckResult.extend({ name: text, output: text, hint: text.optional() })).max(1000);

const command = z.object({
  name: z.string(),
  command: z.string(),
  args: z.array(z.string()).optional(),
  timeoutMs: z.number(),
  retries: z.number(),
  sandbox: z.boolean(),
});
const installs = z.array(z.object({ folder: relativePath, command: z.string(), fetchesLate: z.boolean().optional() }));

/** What a worker needs to set a tree up as the user has it. */
const Parcel = z.object({
  /** Tells this checkout from all others. */
  origin: objectId,
  /** Where the server has it, which is how commands and their output name it. */
  root: z.string(),
  tree: objectId,
  head: z.object({ branch: z.string(), tree: objectId }),
  /** The files in the tree that git ignores, and that are there only because the user passes them. */
  passed: z.array(z.string()),
  /** The ignore rules that are in no tree. */
  excludes: z.string(),
  project: relativePath,
  setupCommands: z.array(command),
  groundwork: installs,
  owed: installs,
  /** The venv that commands find activated. */
  venv: relativePath.optional(),
  hosts: z.array(z.string()),
  maxMb: z.number(),
});
export type Parcel = z.infer<typeof Parcel>;

const ToWorker = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('gate'), parcel: Parcel, commands: z.array(command), cwd: z.string() }),
  z.object({
    kind: z.literal('prepare'),
    parcel: Parcel,
    key: z.string(),
    work: z.string(),
    /** The writers that the server still has. The worker can give up the worktree of any other. */
    keys: z.array(z.string()),
  }),
  z.object({ kind: z.literal('pack') }),
  z.object({
    kind: z.literal('start'),
    command: z.string(),
    folder: relativePath,
    env: z.record(z.string(), z.string()).optional(),
    timeoutMs: z.number().nullable(),
    outlasts: z.boolean().optional(),
  }),
  z.object({ kind: z.literal('stop') }),
]);

const ToServer = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('lacks'), has: z.array(objectId).max(1000) }),
  z.object({ kind: z.literal('verdict'), tree: objectId, isSetUp: z.boolean(), checks }),
  z.object({ kind: z.literal('prepared'), failure: checks.optional() }),
  z.object({ kind: z.literal('output'), text }),
  z.object({
    kind: z.literal('ended'),
    result: z.object({ exitCode: z.int().nullable(), output: text, timedOut: z.boolean(), hint: text.optional() }),
    /** What has been done in the worktree since the two sides last agreed. Its pack comes along. */
    work: z.object({ base: objectId, tree: objectId }),
  }),
  z.object({ kind: z.literal('failed'), reason: text }),
]);

export type Order<Kind> = Extract<z.infer<typeof ToWorker>, { kind: Kind }>;
export type Answer<Kind> = Extract<z.infer<typeof ToServer>, { kind: Kind }>;

/** One side of a call, which takes only the messages that it expects next. */
export interface Line<In extends { kind: string }, Out> {
  call: Call;
  say(message: Out, pack?: Buffer): void;
  hear<Kind extends In['kind']>(...kinds: Kind[]): Promise<Extract<In, { kind: Kind }> & { pack: Buffer }>;
}

export type LineToWorker = Line<z.infer<typeof ToServer>, z.infer<typeof ToWorker>>;
export type LineToServer = Line<z.infer<typeof ToWorker>, z.infer<typeof ToServer>>;

export const lineToWorker = (call: Call): LineToWorker => lineOn(call, ToServer, 'The worker');
export const lineToServer = (call: Call): LineToServer => lineOn(call, ToWorker, 'The server');

export function refusal(what: string, who = 'The worker'): CadreError {
  return new CadreError('workspace-error', `${who} sent ${what}, so its answer was not used.`);
}

function lineOn<In extends { kind: string; reason?: string }, Out extends object>(
  call: Call,
  schema: z.ZodType<In>,
  who: string,
): Line<In, Out> {
  return {
    call,
    say: (message, pack) => call.send(message, pack),
    async hear<Kind extends In['kind']>(...kinds: Kind[]) {
      const { message, bytes } = await call.receive();
      const heard = schema.safeParse(message).data;
      if (heard?.kind === 'failed') throw new CadreError('workspace-error', `${who} failed: ${heard.reason}`);
      if (!kinds.some((kind) => kind === heard?.kind)) throw refusal('a message that Cadre does not expect', who);
      return {
        ...(heard as Extract<In, { kind: Kind }>),
        pack: Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length),
      };
    },
  };
}
