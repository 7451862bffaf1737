"""A language server that runs coding-agent chats and meters their context."""

__version__ = "0.1.0"
