import { Route, Routes } from 'react-router';
import { NoSuchPage, useFilters } from '../../components';
import { useSession } from '../../shell/session';
import { NewRecipePage, RecipePage } from './recipe-page';
import { RecipesPage } from './recipes-page';
import { RunPage } from './run-page';
import { TargetPage } from './target-page';
import { TargetsPage } from './targets-page';
import './runbooks.css';

export function Runbooks() {
  const admin = useSession().can('admin');
  const [{ target, run, recipe }] = useFilters('target', 'run', 'recipe');
  return (
    <Routes>
      <Route index element={<TargetsPage />} />
      {target && <Route path="target" element={<TargetPage key={target} target={target} />} />}
      {target && run && <Route path="run" element={<RunPage key={run} target={target} runId={run} />} />}
      {admin && <Route path="recipes" element={<RecipesPage />} />}
      {admin && <Route path="recipes/new" element={<NewRecipePage />} />}
      {admin && recipe && <Route path="recipe" element={<RecipePage key={recipe} name={recipe} />} />}
      <Route path="*" element={<NoSuchPage />} />
    </Routes>
  );
}
