# Open: any labels.
pricing: {}

# Closed: only these types, each with its labels.
incidents:
  source_types:
    postmortem: [service, severity]
