seats: [melchior, casper]
on_split: human
overrule: true
approvers: {groups: [SRE], count: 2, not_requester: true}
