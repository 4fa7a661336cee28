# What the help desk writes to the agents' memory under.
help-desk:
  scopes: [records:write]
  home_lane: support
