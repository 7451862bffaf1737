"""What every provider must do, checked through LSP on the real agent against the scripted model."""
