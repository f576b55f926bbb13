"""What every process agrees on: messages, topics, limits, game files, geometry and the MQTT link."""
