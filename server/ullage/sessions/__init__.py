"""Running chats. This layer knows neither LSP nor how anything is drawn."""
