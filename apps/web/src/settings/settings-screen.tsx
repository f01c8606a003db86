import { Fragment, type ReactNode } from 'react';
import { Redirect, Route, Switch } from 'wouter';
import { useCwd } from '../api/workplace.ts';
import { NoProject } from '../navigation/no-project.tsx';
import { SETTINGS } from '../navigation/places.ts';
import { Body, Header, Tabs } from '../ui/page.tsx';
import { Agents } from './agents/agents.tsx';
import { Forges } from './forges.tsx';
import { McpServers } from './mcp/servers.tsx';
import { Memory } from './memory.tsx';
import { Notices } from './notices.tsx';
import { ProjectSettings } from './project/project.tsx';
import { Removal } from './project/removal.tsx';
import { Providers } from './providers/providers.tsx';
import { Routing } from './providers/routing.tsx';
import { Usage } from './usage/usage.tsx';
import { Workers } from './workers.tsx';

export function SettingsScreen(): ReactNode {
  const cwd = useCwd();
  return (
    <>
      <Header title="Settings" />
      <div className="border-b px-2 py-1.5 max-sm:[&_a]:px-1.5 [&_nav]:flex-wrap">
        <Tabs label="Settings" tabs={SETTINGS.map(({ name, href }) => [name, href])} />
      </div>
      <Body>
        <Switch>
          <Route path="/settings/agents" component={Agents} />
          <Route path="/settings/providers">
            <Providers />
            <Routing />
          </Route>
          <Route path="/settings/project">
            {cwd ? (
              <Fragment key={cwd}>
                <ProjectSettings cwd={cwd} />
                <Removal cwd={cwd} />
              </Fragment>
            ) : (
              <NoProject />
            )}
          </Route>
          <Route path="/settings/forges" component={Forges} />
          <Route path="/settings/notices" component={Notices} />
          <Route path="/settings/mcp">
            <McpServers key={cwd} cwd={cwd} />
          </Route>
          <Route path="/settings/workers" component={Workers} />
          <Route path="/settings/memory" component={Memory} />
          <Route path="/settings/usage" component={Usage} />
          <Redirect to="/settings/agents" replace />
        </Switch>
      </Body>
    </>
  );
}
