"""Logins and their passwords."""
