"""Everything that plays: the Python SDK, bots, and the terminal and browser HUDs."""
