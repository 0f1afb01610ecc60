description: Five seats, which debate a split.
seats: [melchior, {agent: balthasar, veto: true}, casper, {agent: melchior, weight: 2}, casper]
on_split: debate
