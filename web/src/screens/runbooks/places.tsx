import { Link } from 'react-router';
import { Tabs } from '../../components';
import { useSession } from '../../shell/session';

export const TARGETS = { to: '/runbooks', label: 'Targets' };
export const RECIPES = { to: '/runbooks/recipes', label: 'Recipes' };

export function Sections({ current }: { current: typeof TARGETS }) {
  if (!useSession().can('admin')) return null;
  return <Tabs label="Runbooks" tabs={[TARGETS, RECIPES].map((tab) => ({ ...tab, current: tab === current }))} />;
}

/** A link for those who may edit it. */
export function RecipeName({ name }: { name: string }) {
  return useSession().can('admin') ? (
    <Link to={`/runbooks/recipe?recipe=${encodeURIComponent(name)}`}>{name}</Link>
  ) : (
    name
  );
}

export const POLICIES = { unrestricted: 'Any number of runs', once_per_calendar_day: 'One run a day' };
