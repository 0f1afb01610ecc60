# Only what differs from the built-in agent. See docs/agents.md.
name: casper
# model: anthropic:claude-sonnet-5-6
