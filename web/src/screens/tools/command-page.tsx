import { useQuery } from '@tanstack/react-query';
import { ApiError, call } from '../../api';
import { CommandTraits, Loaded, Markdown, Page, paths } from '../../components';
import { useSession } from '../../shell/session';
import {} from './parts';
import { Runner } from './runner';

export function CommandPage({ unit, name }: { unit: string; name: string }) {
  const { can } = useSession();
  const query = useQuery({ queryKey: ['command', unit, name], queryFn: ({ signal }) => find(unit, name, signal) });
  const { data } = query;
  return (
    <Page
      title={data?.command.command ?? name}
      parent={{ to: paths.unit(unit), label: data?.unit ?? unit }}
      meta={data && <CommandTraits command={data.command} />}
    >
      <Loaded query={query}>
        {(found) => (
          <>
            <Markdown>{found.command.summary}</Markdown>
            {found.command.effect === 'read' || can('tools:write') ? (
              <Runner {...found} />
            ) : (
              <p className="note">This command writes, and your profile may only read.</p>
            )}
          </>
        )}
      </Loaded>
    </Page>
  );
}

/** The search also finds commands that only mention the name, so the one that has it may be on any page. */
async function find(unit: string, name: string, signal: AbortSignal) {
  let cursor: string | undefined;
  do {
    const page = await call('tool_list', { unit, query: name, cursor }, signal);
    const command = page.commands?.find((listed) => listed.command.toLowerCase() === name.toLowerCase());
    if (command && 'effect' in command) return { unit: page.unit ?? unit, command };
    if (command) throw new ApiError('command_not_granted');
    cursor = page.next_cursor;
  } while (cursor);
  throw new ApiError('command_not_found');
}
