seats: [melchior]
