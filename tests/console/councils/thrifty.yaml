description: Two seats, and a third only if they differ.
stages:
  - seats: [melchior, balthasar]
  - seats: [casper]
