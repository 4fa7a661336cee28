import { useQuery } from '@tanstack/react-query';
import { send, type Reply } from '../../api';
import { Card, Code, count, DownloadButton, Empty, fileSize, Loaded, readStart, StreamedRows } from '../../components';

type Request = Reply<'approvals_get'>;

const SHOWN_CHARACTERS = 4000;

interface InputProps {
  request: Request;
  input: Request['inputs'][number];
  index: number;
}

export function InputCard({ request, input, index }: InputProps) {
  const { name, field, rows, size, masked, download } = input;
  const fetch = (signal?: AbortSignal) => send('approvals_download', { id: request.approval_id, index }, { signal });
  const source = `${request.approval_id}/${index}`;
  const [, place, key = ''] = /^(params|files)\.(.*)$/s.exec(field) ?? [];
  const element = place === 'files' ? request.files?.[Number(key)]?.element : undefined;
  const reference = (place === 'params' ? request.params[key] : undefined) as { columns?: string[] } | undefined;
  const facts = [element && `For ${element}`, rows !== undefined && count(rows, 'row'), fileSize(size)];
  return (
    <Card
      flush
      title={name}
      actions={
        <>
          <span className="muted text">{facts.filter(Boolean).join(' · ')}</span>
          {download && <DownloadButton fileName={name} fetch={fetch} />}
        </>
      }
    >
      {masked && <p className="note">Secret fields are masked, here and in the download.</p>}
      {reference?.columns && (
        <p className="note info">The command gets only these fields: {reference.columns.join(', ')}.</p>
      )}
      {!download ? (
        <Empty>The content is kept only while a request is open.</Empty>
      ) : rows === undefined ? (
        <TextStart label={name} source={source} fetch={fetch} />
      ) : (
        <StreamedRows label={`Rows of ${name}`} source={source} fetch={fetch} total={rows} />
      )}
    </Card>
  );
}

interface TextProps {
  label: string;
  source: string;
  fetch: (signal: AbortSignal) => Promise<Response>;
}

function TextStart({ label, source, fetch }: TextProps) {
  const query = useQuery({
    queryKey: ['text-start', source],
    queryFn: async ({ signal }) => readStart(await fetch(signal), (text) => text.length > SHOWN_CHARACTERS),
    staleTime: 'static',
  });
  return (
    <Loaded query={query}>
      {({ text, whole }) =>
        text.includes('\0') || text.includes('\uFFFD') ? (
          <Empty>This is not text. Download it to see it.</Empty>
        ) : (
          <div className="card-body stack">
            <Code label={`Text of ${label}`}>{text.slice(0, SHOWN_CHARACTERS)}</Code>
            {!whole && <p className="muted">Only the start is shown. Download it to see the rest.</p>}
          </div>
        )
      }
    </Loaded>
  );
}
