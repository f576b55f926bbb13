"""Everything that hurts, and what guards against it."""
