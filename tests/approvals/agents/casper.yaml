tools: ["bank:balance", "bank:pay"]
policies: {pay: human}
