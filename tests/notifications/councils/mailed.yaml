seats: [melchior, casper]
on_split: human
notify:
  mail: [sre+magi@example.com, nobody@elsewhere.example, SRE+magi@example.com, ann@example.com]
