"""Each command parses its arguments, calls the engine and prints."""
