import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { CadreError, type Overview } from '@cadre/protocol';

/** A pane starts with the tmux server's environment. Keys are not passed on, since arguments can be read by anyone. */
const PASSED_ON = ['HOME', 'PATH', 'XDG_STATE_HOME', 'NO_COLOR', 'EDITOR', 'VISUAL'];

async function tmux(...args: string[]): Promise<string> {
  // To tmux, an argument that ends in a semicolon ends the command.
  const literal = args.map((argument) => argument.replace(/;$/, '\\;'));
  return (await promisify(execFile)('tmux', literal)).stdout.trim();
}

/** The members of the teams that are under way, by conversation. */
export function activeMembers({ teams, members }: Overview): string[] {
  const live = teams.filter(({ status }) => status !== 'ended').map(({ id }) => id);
  return members
    .filter(({ teamId, stopped }) => live.includes(teamId) && !stopped)
    .map((member) => member.conversationId);
}

/** A tmux pane for each member, in a column beside the chat. The user's other panes are left as they are. */
export class Panes {
  readonly #command: string[];
  /** By conversation. A pane that the user has closed, or that found no room, is not opened again. */
  readonly #panes = new Map<string, string | undefined>();

  constructor(bin: string, home: string) {
    const variables = PASSED_ON.flatMap((name) => (process.env[name] ? ['-e', `${name}=${process.env[name]}`] : []));
    this.#command = [...variables, '-e', `CADRE_HOME=${home}`, '--', process.execPath, bin, 'attach'];
  }

  async showOnly(memberIds: string[]): Promise<void> {
    for (const [id, pane] of this.#panes) {
      if (memberIds.includes(id)) continue;
      this.#panes.delete(id);
      // It may have closed by itself.
      if (pane) await tmux('kill-pane', '-t', pane).catch(() => undefined);
    }
    for (const id of memberIds) if (!this.#panes.has(id)) await this.#open(id);
  }

  async #open(id: string): Promise<void> {
    this.#panes.set(id, undefined);
    const chat = process.env.TMUX_PANE ?? '';
    try {
      const present = (await tmux('list-panes', '-t', chat, '-F', '#{pane_id}')).split('\n');
      const above = [...this.#panes.values()].findLast((pane) => pane && present.includes(pane));
      const place = above ? ['-v', '-t', above] : ['-h', '-t', chat];
      const pane = await tmux('split-window', '-d', '-P', '-F', '#{pane_id}', ...place, ...this.#command, id);
      this.#panes.set(id, pane);
      if (above) await tmux('select-layout', '-E', '-t', pane);
    } catch (cause) {
      const reason = (cause as { stderr?: string }).stderr?.trim() || 'it could not be started';
      throw new CadreError('conflict', `A member has no pane (tmux: ${reason}). Pick it here with Shift+Down.`, {
        cause,
      });
    }
  }
}
