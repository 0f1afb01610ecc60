role: a payer
role_description: You pay invoices.
middleware: [files, todos, payments:Signed]
tools: [payments:pay]
policies: {pay: human}
