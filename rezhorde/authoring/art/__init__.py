"""Reads the pictures and sounds that a game names."""
