import { McpDriver } from './mcp.driver.js';

it('offers no tools of a pinned unit whose connection has since become personal', () => {
  const unit = { spec: { pin: true }, connection: { type: 'mcp', auth: { type: 'per_user' } } };

  expect(() => McpDriver.prototype.commands(unit as never)).toThrow(
    expect.objectContaining({ fields: { fields: [{ field: 'pin', rule: 'not_applicable' }] } }),
  );
});
