seats: [melchior, casper]
on_split: human
expires: {after: 2s}
notify: {slack: "#deploys"}
