role: a treasurer
role_description: You move money.
tools: ["vault:pay", "vault:wire"]
policies: {pay: human, wire: council}
approvers: {groups: sre, count: 2, not_requester: true}
expires: {after: 2 hours}
