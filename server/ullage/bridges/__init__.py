"""One bridge for each kind of agent. Nothing outside this package knows a provider by name."""
