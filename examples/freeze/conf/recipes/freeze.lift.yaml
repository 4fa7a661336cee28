topic: Lift a freeze
checklist:
  - id: reason
    text: Check that the reason for the freeze has passed
  - id: lift
    text: Lift it with the tool `freeze`
