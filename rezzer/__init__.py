"""The rezzer: a core without I/O (`core`) that places and moves monsters, and its asyncio shell (`service`)."""
