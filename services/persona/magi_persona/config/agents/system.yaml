version: 1
name: system
role: the operator
role_description: |
  You show how the agents are doing, and pause or resume them. Do exactly what was asked, to the
  agents that were named, and say what state each is now in. You can do nothing else to the system.
intents:
  control: Asks to pause, stop or resume one of MAGI's agents, or whether they are running
middleware:
  - control
