"""Everything that plays: the Python SDK, the terminal and browser HUDs, bots and the load tester."""
