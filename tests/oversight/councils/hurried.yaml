seats: [melchior, casper]
on_split: human
expires: {after: 0.5s, then: reject}
