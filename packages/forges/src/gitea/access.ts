import * as z from 'zod';
import { unless } from '../errors.ts';
import type { Api } from '../http/api.ts';
import type { Purpose } from '../http/failures.ts';
import { Person } from '../shapes.ts';

const WRITING = ['write', 'admin', 'owner'];

const Team = z
  .object({ id: z.number(), permission: z.string(), units_map: z.record(z.string(), z.string()).nullish() })
  .transform(({ id, permission, units_map }) => ({
    id,
    writes: WRITING.includes(units_map?.['repo.code'] ?? permission),
  }));
const Permission = z.object({ permission: z.string() });

/**
 * Gitea tells only admins who may write. The assignees are the writers, but also the members of teams that only read.
 * Where there is such a team, whoever cannot be shown to write is taken not to.
 */
export async function canWrite(api: Api, login: string, purpose: Purpose): Promise<boolean> {
  if (!(await api.get('/assignees', z.array(Person), purpose)).includes(login)) return false;
  // A person's repository has no teams.
  const teams = (await api.get('/teams', z.array(Team), purpose).catch(unless(405))) ?? [];
  if (teams.every(({ writes }) => writes)) return true;

  const name = encodeURIComponent(login);
  const own = await api.get(`/collaborators/${name}/permission`, Permission, purpose).catch(unless(403));
  if (own && WRITING.includes(own.permission)) return true;
  const inOrganization: Purpose = { to: `learn which teams ${login} is in`, area: 'Members' };
  const role = `/users/${name}/orgs/${api.owner}/permissions`;
  if ((await api.getOutside(role, z.object({ is_owner: z.boolean() }), inOrganization).catch(unless(404)))?.is_owner)
    return true;
  for (const { id } of teams.filter(({ writes }) => writes))
    if (await api.getOutside(`/teams/${id}/members/${name}`, Person, inOrganization).catch(unless(403, 404)))
      return true;
  return false;
}
