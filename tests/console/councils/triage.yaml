description: How severe an incident is.
seats: [melchior, balthasar, casper]
options: [P1, P2, P3, P4]
ordered: true
