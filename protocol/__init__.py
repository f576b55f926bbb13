"""What every process agrees on: the wire, MQTT, a game's models, space, and the limits."""
