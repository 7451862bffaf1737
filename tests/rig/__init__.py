"""What the tests stand on: pinned real programs, a sealed place to run them, and a client."""
