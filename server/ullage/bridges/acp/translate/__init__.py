"""What ACP agents say, turned into events. Nothing here does I/O."""
