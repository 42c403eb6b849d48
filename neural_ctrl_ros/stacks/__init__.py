"""Which nodes run with which parameters, for every way of starting them."""
