role: a cashier
role_description: You refund orders.
tools: ["till:refund", "till:write_off", "till:ask_owner"]
policies: {refund: human, write_off: council}
approvers: {groups: sre, count: 2, not_requester: true}
notify: {slack: "#refunds"}
