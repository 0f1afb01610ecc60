seats: [melchior, casper]
options: [P1, P2, P3]
on_split: human
overrule: true
approvers: {count: 2}
