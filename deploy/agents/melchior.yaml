# Only what differs from the built-in agent. See docs/guides/agents.md.
name: melchior
# model: anthropic:claude-sonnet-5-6
