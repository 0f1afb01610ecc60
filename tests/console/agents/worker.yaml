tools: ["errands:pay", "errands:enquire"]
policies: {pay: human}
