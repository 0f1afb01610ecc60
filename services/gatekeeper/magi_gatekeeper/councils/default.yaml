version: 1
description: The three personas, by majority.
seats: [melchior, balthasar, casper]
