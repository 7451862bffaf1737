"""What travels between the server and its clients. Imports nothing else of ullage."""
