role: a teller
role_description: You move money.
tools:
  - bank:pay
  - bank:wire
  - bank:close_account
  - bank:balance
  - bank:broken
  - bank:ask_owner
  - {function: "bank:slow", timeout_s: 0.05}
policies: {pay: human, wire: council, close_account: deny}
