seats: [melchior, balthasar, casper]
overrule: true
