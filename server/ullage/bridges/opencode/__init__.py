"""OpenCode, over the HTTP and event API of one `opencode serve` that a workspace shares."""
