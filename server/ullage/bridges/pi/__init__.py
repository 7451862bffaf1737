"""Pi, over `pi --mode rpc`, with an extension for permissions and the sentinel."""
