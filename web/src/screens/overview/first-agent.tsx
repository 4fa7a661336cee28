import { Link } from 'react-router';
import { ROOT, useRead } from '../../api';
import { Card, Code } from '../../components';
import { LIVE } from './refresh';

/** Shown until there is a key besides the one that the installation began with. */
export function FirstAgent() {
  const { data } = useRead('keys_list', { limit: 2 }, LIVE);
  if (!data || data.keys.length > 1) return null;
  const url = location.origin + ROOT;
  return (
    <Card title="Connect your first agent">
      <ol className="first-steps">
        <li>
          <p>
            In <Link to="/access">Access</Link>, create a key for the agent, with a profile that grants only what it
            needs. Put the key in <code>PURSER_KEY</code> on the agent&rsquo;s machine.
          </p>
        </li>
        <li>
          <p>
            Connect a coding agent through the bridge, which lets it use its own files. With <code>purser</code> on the{' '}
            <code>PATH</code>, for Claude Code:
          </p>
          <Code label="Command">{`claude mcp add purser --env PURSER_KEY=$PURSER_KEY -- purser bridge --url ${url}`}</Code>
          <p className="muted text">
            Any other MCP client can call <code>{url}/mcp</code>, with the key as its bearer token.
          </p>
        </li>
        <li>
          <p>Ask the agent which tools it has, and to run one. The call shows in the audit trail.</p>
        </li>
      </ol>
    </Card>
  );
}
