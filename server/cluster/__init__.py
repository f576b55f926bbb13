"""Several nodes on one PostgreSQL: who owns which room, and how a room moves."""
