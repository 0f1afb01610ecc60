role: an agent on a model of its own
role_description: You are free.
model: openai:home-made
middleware: [files]
