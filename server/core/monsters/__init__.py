"""The population: calls, orders and the monsters that stand."""
