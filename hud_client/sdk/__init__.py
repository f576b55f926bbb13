"""The Python SDK: one player's connection, session and views."""
