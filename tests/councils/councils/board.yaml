seats:
  - {agent: melchior, weight: 3}
  - {agent: melchior, model: "openai:gpt-5"}
  - {agent: casper, name: chair, veto: true}
  - balthasar
instructions: Mind the shareholders.
