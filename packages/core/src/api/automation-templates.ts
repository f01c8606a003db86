import type { AutomationTemplate } from '@cadre/protocol';

export const TEMPLATES: AutomationTemplate[] = [
  {
    name: 'dependencies',
    title: 'Update dependencies',
    summary:
      'Each Monday, one pull request with the updates that pass your gate. It asks before it reaches a registry, until you always allow that.',
    schedule: '0 6 * * 1',
    pr: true,
    message: `Bring this project's dependencies up to date.

1. Find its manifests and lockfiles, and ask the package manager that they belong to what is outdated. Such commands need hosts: ["registries"].
2. Take every patch and minor release with that package manager's own command, so that the lockfile follows. Keep the project's way of writing versions. Leave major releases, and whatever is pinned with a stated reason.
3. Run the project's tests. Where an update breaks something, adapt the code if that is a small change, and otherwise take that one update back. Never weaken a test.
4. End with what you updated, from which version to which, and what you left and why.`,
  },
  {
    name: 'mend-main',
    title: 'Mend a red main branch',
    summary:
      'Looks at CI every ten minutes, which costs nothing. When it fails, a colleague gets the logs and opens a pull request.',
    schedule: '*/10 * * * *',
    about: 'failed-checks',
    pr: true,
    message: `Make these checks pass again.

1. Find in the project's CI configuration what the failed check runs, and reproduce the failure here.
2. Find its cause; the latest commits are the first suspects. Mend that with the smallest change that keeps what its author meant to do.
3. Never skip, delete or loosen a test or a check to make it pass.
4. If the cause is not in the code, such as an outage or an expired secret, or the failure does not recur, change nothing.
5. End with the cause, your change, and what you ran to prove it.`,
  },
  {
    name: 'review',
    title: 'Review open pull requests',
    summary:
      'Each hour, a review of every pull request with new commits, but for drafts and forks. You read it here; nothing is posted.',
    schedule: '0 * * * *',
    about: 'pull-requests',
    pr: false,
    message: `Review this pull request. Change no file.

1. Read the diff, then the code around it, its callers and its tests.
2. Look for what would hurt: wrong behaviour, cases that are not handled, lost data, security holes, broken callers, and new behaviour with no test. Leave matters of taste alone.
3. Confirm each suspicion by reading further or by running the tests, and drop those that you cannot confirm.
4. Begin your answer with whether it can be merged. Then give the findings, the worst first, each with its file and line, what goes wrong and when, and a remedy.`,
  },
  {
    name: 'issues',
    title: 'Resolve labelled issues',
    summary: 'When someone with write access gives an issue the label, a colleague resolves it in a pull request.',
    label: 'cadre',
    pr: true,
    message: `Resolve this issue. If it reports a fault, first write a test that shows it. Keep to what it asks for. If it leaves open something that would change the result, ask. End with what you changed and how you checked it.`,
  },
];
