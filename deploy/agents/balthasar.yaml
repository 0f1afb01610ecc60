# Only what differs from the built-in agent. See docs/guides/agents.md.
name: balthasar
# model: anthropic:claude-sonnet-5-6
