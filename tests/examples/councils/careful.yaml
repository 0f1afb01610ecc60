seats: [melchior, balthasar, casper]
on_split: human
