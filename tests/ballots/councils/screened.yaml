stages:
  - {seats: [{agent: melchior, model: "anthropic:claude-haiku-5-5"}], approve_above: 0.9}
  - [balthasar, casper]
