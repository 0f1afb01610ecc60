seats: [melchior, casper]
on_split: human
approvers: {groups: sre, not_requester: true}
notify: {slack: "#deploys"}
