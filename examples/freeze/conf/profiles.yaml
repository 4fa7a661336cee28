release-manager:
  scopes: [freezes:manage, runbooks:run]
  targets: ['freeze:*']

pricing:
  scopes: [tools:write, scripts:run]
  commands: [SHOP_*]
