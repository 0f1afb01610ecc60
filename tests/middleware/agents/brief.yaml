role: an agent with little room
role_description: You forget.
interleaved_thinking: true
tools: ["task_tools:produce", "task_tools:pay"]
policies: {pay: human}
middleware:
  - todos
  - summaries: {tokens: 6000, style: Technical}
