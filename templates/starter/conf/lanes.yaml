# Where records live. This one is open: it takes any labels.
notes: {}
