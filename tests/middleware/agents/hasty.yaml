role: an agent with little time
role_description: You hurry.
tools: ["task_tools:hang"]
middleware:
  - subagents: {timeout_s: 0.3}
