seats: [melchior, casper]
on_split: human
notify: {slack: "#deploys", channels: [Pager], remind: 0.3s}
