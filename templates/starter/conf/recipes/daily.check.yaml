topic: Look over yesterday's work
run_policy: once_per_calendar_day
description: Replace this with a procedure of your own.
checklist:
  - id: read
    text: Read what was recorded since the last run
  - id: record
    text: Record what the next run should know
    required: false
