seats: [refunds]
