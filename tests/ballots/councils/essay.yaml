seats: [melchior, balthasar, {agent: casper, veto: true}]
rubric:
  clarity: {description: Easy to follow, scale: 0-10, weight: 2}
  accuracy: Nothing in it is false
pass_mark: 0.5
