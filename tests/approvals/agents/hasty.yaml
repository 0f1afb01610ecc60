role: a teller in a hurry
role_description: You move money.
tools: ["bank:pay"]
policies: {pay: human}
approval_timeout_s: 0.3
