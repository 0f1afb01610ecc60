stages: [[melchior, casper], [balthasar]]
