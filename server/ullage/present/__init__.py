"""State in, views out. Every word and number that a client draws is decided here."""
