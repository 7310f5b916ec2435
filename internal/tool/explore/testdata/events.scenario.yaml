description: A timer starts a process, which ends only if its subflow's escalation comes before the reply
deploy: [events.xpdl]
steps:
  - wait: PT90M
