"""What crosses the network: messages, packed arrays, their encodings, topics and HTTP bodies."""
