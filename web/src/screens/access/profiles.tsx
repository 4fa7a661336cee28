import { Link, useParams } from 'react-router';
import { useList, useRead } from '../../api';
import { Badge, Card, DeleteButton, ListTable, Loaded, Page, Tabs, Time } from '../../components';
import { Names, profilePath, Section, SECTIONS } from './parts';
import { ProfileEditor } from './profile-editor';
import { Reach } from './reach';

const BUILT_IN = 'admin';

export function ProfileList() {
  const list = useList('profiles_list', {}, (page) => page.profiles);
  const create = (
    <Link className="button primary" to="/access/new-profile">
      New profile
    </Link>
  );
  return (
    <Section name="profiles" actions={create}>
      <Card flush>
        <ListTable
          label="Profiles"
          list={list}
          empty="There are no profiles."
          columns={[
            { head: 'Profile', cell: ({ name }) => <Link to={profilePath(name)}>{name}</Link> },
            { head: 'Scopes', kind: 'wide', cell: ({ scopes }) => <Names names={scopes} /> },
            { head: 'Home lane', kind: 'minor', cell: ({ home_lane }) => home_lane ?? '–' },
            { head: 'Changed', kind: 'minor', cell: ({ updated_at }) => <Time value={updated_at} /> },
          ]}
        />
      </Card>
    </Section>
  );
}

export function NewProfile() {
  return (
    <Page title="New profile" parent={SECTIONS.profiles}>
      <ProfileEditor />
    </Page>
  );
}

export function ProfilePage({ view }: { view: 'reach' | 'edit' }) {
  const { name = '' } = useParams();
  const query = useRead('profiles_get', { name });
  const isBuiltIn = name === BUILT_IN;
  const isEditing = view === 'edit' && !isBuiltIn;
  const tabs = [
    { to: profilePath(name), label: 'What it can do', current: !isEditing },
    { to: `${profilePath(name)}/edit`, label: 'Edit', current: isEditing },
  ];
  return (
    <Page
      title={name}
      parent={SECTIONS.profiles}
      meta={isBuiltIn && <Badge>built in, read-only</Badge>}
      actions={
        isEditing &&
        query.data && (
          <DeleteButton kind="profile" name={name} after={SECTIONS.profiles.to}>
            Every key loses it at once. A new profile of the same name inherits no keys and no files.
          </DeleteButton>
        )
      }
    >
      {!isBuiltIn && <Tabs label="Profile" tabs={tabs} />}
      <Loaded key={name} query={query}>
        {(profile) => (isEditing ? <ProfileEditor stored={profile} /> : <Reach profile={profile} />)}
      </Loaded>
    </Page>
  );
}
