"""Stateless model endpoints: the chat holds the history, and sends it with every prompt."""
