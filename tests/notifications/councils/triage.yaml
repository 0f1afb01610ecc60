seats: [melchior, casper]
on_split: human
options: [P1, P2, P3]
approvers: {count: 2}
notify: {slack: "#deploys"}
