role: a cashier
role_description: You refund orders.
tools: ["refund_desk:refund", "refund_desk:write_off", "refund_desk:ask_owner"]
policies: {refund: human, write_off: council}
approvers: {groups: sre, count: 2, not_requester: true}
notify: {slack: "#refunds"}
