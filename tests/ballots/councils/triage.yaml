seats: [melchior, balthasar, casper]
options:
  - P1: Customers cannot pay
  - P2: Something is slow
  - P3
  - P4
ordered: true
rule: median
