forum: a bicycle repair forum
perspectives:
  FAULT:
    definition: What is wrong with the bicycle.
    lead: "The likely fault:"
  FIX:
    definition: What to do to repair it.
    lead: It is suggested that
    lead_before_command: It is suggested to
  COST:
    definition: What parts or labour cost.
    lead: As for the cost,
