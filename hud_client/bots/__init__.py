"""Bots that play as a person would."""
