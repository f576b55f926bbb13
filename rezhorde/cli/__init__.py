"""The commands. Each imports its heavy parts when it runs, so that no process loads what it does not need."""
