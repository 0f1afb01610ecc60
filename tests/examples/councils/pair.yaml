seats: [melchior, casper]
