"""Runs a game's own script: its handlers, what they are given, and what they show."""
