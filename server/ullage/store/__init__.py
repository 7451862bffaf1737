"""Chats on disk: one SQLite database, shared by every editor window."""
