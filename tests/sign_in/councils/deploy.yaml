seats: [melchior, casper]
on_split: human
approvers: {groups: [sre], count: 2, not_requester: true}
