stages:
  - [melchior, balthasar]
  - casper
