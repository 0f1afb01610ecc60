seats: [melchior, casper]
on_split: human
notify: {slack: "#deploys", channels: [pager, dead]}
