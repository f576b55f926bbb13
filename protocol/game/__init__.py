"""A game's models, and the columns in which both cores hold its kinds and monsters."""
