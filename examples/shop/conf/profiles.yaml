# The agent that reprices the goods.
pricing:
  scopes: [tools:write, runbooks:run, records:write, audit:read]
  commands: [SHOP_GOODS.*, SHOP_CURRENCY.list]
  needs_approval: [SHOP_GOODS.import]
  targets: [queue:price-update]
  home_lane: pricing
  read_lanes: [incidents]

# Looks at everything in the shop, and changes nothing.
analyst:
  scopes: [tools:read, runbooks:read, records:read]
  commands: [SHOP_*]
  targets: ['*']
  read_lanes: ['*']

# The person who reads the new prices before they are imported.
approver:
  scopes: [approvals:decide]
  approves: [SHOP_GOODS.import]

# Exports the whole trail, to verify it elsewhere.
auditor:
  scopes: [audit:all]
