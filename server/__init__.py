"""The monster server: a core without I/O (`arena`), its asyncio shell (`service`), HTTP and the store."""
